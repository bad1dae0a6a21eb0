package wrapper

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// Spool saves values that can be read only once, for a caller that previews more than one chart with them.
func (w *Wrapper) Spool(ctx context.Context, line args.Line) (args.Line, error) {
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	return w.spool(ctx, line)
}

// spool saves values that can be read only once, such as stdin and <(...), so
// that helm can render more than once.
func (w *Wrapper) spool(ctx context.Context, line args.Line) (args.Line, error) {
	var failure error
	line = line.MapFiles(func(path string) string {
		saved, err := w.spoolFile(ctx, path)
		failure = cmp.Or(failure, err)
		return saved
	})
	return line, failure
}

func (w *Wrapper) spoolFile(ctx context.Context, path string) (string, error) {
	var read func() ([]byte, error)
	switch {
	case strings.TrimSpace(path) == "-", path == "/dev/stdin":
		read = func() ([]byte, error) { return manifest.Read(w.Streams.In) }
	case isPipe(path):
		read = func() ([]byte, error) { return manifest.ReadFile(path) }
	default:
		return path, nil
	}
	values, err := task.Interruptibly(ctx, read)
	if err != nil {
		return "", err
	}
	return w.save(values)
}

// save writes values to a file in the private folder.
func (w *Wrapper) save(values []byte) (string, error) {
	dir, err := w.tempDir()
	if err != nil {
		return "", err
	}
	saved := filepath.Join(dir, "values.yaml")
	err = os.WriteFile(saved, values, 0o600)
	return filepath.ToSlash(saved), err // --set-file would take a backslash as an escape
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
