package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/helm-stamp/helm-stamp/internal/memlimit"
)

// MaxSize is the most input that is read, in bytes.
const MaxSize = 256 << 20

// ErrTooLarge is the refusal of input past [MaxSize].
var ErrTooLarge = fmt.Errorf("the input is larger than the limit of %d MiB", MaxSize>>20)

// Read reads r up to [MaxSize].
func Read(r io.Reader) ([]byte, error) {
	limit, tooLarge := sizeLimit()
	size := sizeOf(r)
	if size > limit {
		return nil, tooLarge
	}
	data, err := readAll(io.LimitReader(r, limit+1), size)
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, err
}

// sizeLimit is [MaxSize], unless the process may not have the memory to edit that much.
func sizeLimit() (limit int64, tooLarge error) {
	const copies = 6 // as read, edited and joined, and as much garbage
	limit = memlimit.Available() / copies
	if limit >= MaxSize {
		return MaxSize, ErrTooLarge
	}
	return limit, fmt.Errorf("the input is larger than the %d MiB that fit in this process's memory limit (ulimit -v)", limit>>20)
}

func sizeOf(r io.Reader) int64 {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

// readAll saves a copy where the size is known.
func readAll(r io.Reader, size int64) ([]byte, error) {
	if size == 0 {
		return io.ReadAll(r)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := buffer.ReadFrom(r)
	return buffer.Bytes(), err
}

// ReadFile reads a file up to [MaxSize].
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := Read(file)
	if _, namesFile := errors.AsType[*fs.PathError](err); err != nil && !namesFile {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return data, err
}

// Decode returns data as UTF-8 without a byte order mark. Invalid UTF-8 is
// left for the parser to refuse.
func Decode(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return data, nil // no mark starts so, and the copy would be for nothing
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}
