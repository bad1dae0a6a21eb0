// Package safefile replaces a file so that a reader sees the old or the new, never a part.
package safefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path, or the file that it links to, and keeps its
// mode and owner. A new file gets mode 0666 less the umask.
func Write(path string, data []byte) error {
	err := write(path, data)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err // its path is the temporary file's
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func write(path string, data []byte) error {
	path, err := follow(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	old, err := os.Stat(path)
	if err == nil {
		mode = old.Mode()
	}
	if !mode.IsRegular() {
		return errors.New("not a regular file")
	}
	dir, _ := filepath.Split(path)
	temp, err := os.OpenFile(dir+".helm-stamp-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	fillErr := fill(temp, data, old)
	closeErr := temp.Close()
	if err := cmp.Or(fillErr, closeErr); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// fill writes data to file, and gives it the owner and mode of old, unless that is nil.
func fill(file *os.File, data []byte, old fs.FileInfo) error {
	_, err := file.Write(data)
	if err != nil || old == nil {
		return err
	}
	keepOwner(file, old)
	return file.Chmod(old.Mode())
}

// follow resolves links, even to a file that does not exist yet.
func follow(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path) // Join would apply ".." before the links in dir
			target = dir + target
		}
		path = target
	}
	return "", errors.New("too many links")
}
