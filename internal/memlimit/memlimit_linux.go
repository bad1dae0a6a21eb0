package memlimit

import (
	"fmt"
	"os"
	"syscall"
)

func unusedAddressSpace() int64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil || limit.Cur >= Unlimited {
		return Unlimited
	}
	// The runtime reserves over a gigabyte before main starts.
	status, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return Unlimited
	}
	var pages int64
	if _, err := fmt.Sscan(string(status), &pages); err != nil {
		return Unlimited
	}
	// It has also reserved the heap's first arena, which is still almost empty.
	const arena = 64 << 20
	return max(int64(limit.Cur)-pages*int64(os.Getpagesize()), 0) + arena
}
