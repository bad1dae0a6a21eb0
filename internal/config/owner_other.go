//go:build !unix

package config

func ownerOf(string) int { return unknownOwner }
