package helm

import (
	"io"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// limitedBuffer collects a program's output up to the input limit.
type limitedBuffer struct {
	data []byte
	err  error
}

// ReadFrom is what os/exec calls. Returning early closes the pipe, which ends the program.
func (b *limitedBuffer) ReadFrom(r io.Reader) (int64, error) {
	b.data, b.err = manifest.Read(r)
	return int64(len(b.data)), b.err
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > manifest.MaxSize {
		b.err = manifest.ErrTooLarge
		return 0, b.err
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
