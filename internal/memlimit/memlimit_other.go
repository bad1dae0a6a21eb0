//go:build !linux

package memlimit

func unusedAddressSpace() int64 { return Unlimited }
