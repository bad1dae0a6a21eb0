//go:build !unix

package safefile

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}

// CanLock says whether [Lock] works on this system.
const CanLock = false

// Lock does nothing: this system cannot lock a folder.
func Lock(string) (unlock func()) { return func() {} }
