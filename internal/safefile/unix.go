//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// keepOwner matters to root in a CI container. Others may not be allowed to, which is harmless.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}

// CanLock says whether [Lock] works on this system.
const CanLock = true

// Lock keeps two runs that read, change and write path from losing an update.
// It locks the folder, because Write replaces the file. Where the file system
// has no locks, or the folder is missing, it does nothing.
func Lock(path string) (unlock func()) {
	path, _ = follow(path)
	dir, _ := filepath.Split(path)
	folder, err := os.Open(dir + ".")
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	return func() { _ = folder.Close() }
}
