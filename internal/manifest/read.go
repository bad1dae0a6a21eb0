package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most input that is read, in bytes.
const MaxSize = 256 << 20

// ErrTooLarge is the refusal of input past [MaxSize].
var ErrTooLarge = fmt.Errorf("the input is larger than the limit of %d MiB", MaxSize>>20)

// Read reads r up to [MaxSize].
func Read(r io.Reader) ([]byte, error) {
	data, err := readAll(io.LimitReader(r, MaxSize+1), sizeOf(r))
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	return data, err
}

func sizeOf(r io.Reader) int64 {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return min(info.Size(), MaxSize+1)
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
	if errors.Is(err, ErrTooLarge) {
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
