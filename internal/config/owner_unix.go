//go:build unix

package config

import (
	"os"
	"syscall"
)

// ownerOf gives a link's own owner, who chose where it leads.
func ownerOf(path string) int {
	info, err := os.Lstat(path)
	if err != nil {
		return unknownOwner
	}
	return int(info.Sys().(*syscall.Stat_t).Uid)
}
