package helm

import (
	"context"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Interruptibly returns what read returns, or the cause of ctx if that ends first.
func Interruptibly(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// mapValueFiles returns args with each file that --values or --set-file reads
// replaced by what replace returns for it.
func mapValueFiles(args Args, replace func(path string) string) Args {
	args = slices.Clone(args)
	for i, arg := range args {
		var parts []string
		switch arg.Flag {
		case "values":
			parts, _ = csv.NewReader(strings.NewReader(arg.Value)).Read()
		case "set-file":
			parts = strings.Split(arg.Value, ",")
		}
		changed := false
		for j, part := range parts {
			key := ""
			if arg.Flag == "set-file" {
				key = part[:strings.IndexByte(part, '=')+1]
			}
			parts[j] = key + replace(part[len(key):])
			changed = changed || parts[j] != part
		}
		if changed && arg.Flag == "values" {
			args[i] = newFlag(arg.Flag, csvLine(parts...))
		} else if changed {
			args[i] = newFlag(arg.Flag, strings.Join(parts, ","))
		}
	}
	return args
}

// valueFiles lists the files that --values and --set-file read.
func valueFiles(args Args) (paths []string) {
	mapValueFiles(args, func(path string) string {
		paths = append(paths, path)
		return path
	})
	return paths
}

func csvLine(fields ...string) string {
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{fields})
	return strings.TrimSuffix(line.String(), "\n")
}

// WithValues returns a with one more values file, whose name may hold a comma.
func (a Args) WithValues(path string) Args { return a.With("values", csvLine(path)) }

// spool saves values that can be read only once, such as stdin and <(...), so
// that helm can render more than once.
func (w *Wrapper) spool(ctx context.Context, args Args) (Args, error) {
	var failure error
	args = mapValueFiles(args, func(path string) string {
		read := func() ([]byte, error) { return manifest.ReadFile(path) }
		if info, err := os.Stat(path); strings.TrimSpace(path) == "-" || path == "/dev/stdin" {
			read = func() ([]byte, error) { return manifest.Read(w.streams.In) }
		} else if err != nil || info.Mode().IsRegular() || info.IsDir() {
			return path
		}
		data, err := Interruptibly(ctx, read)
		if err == nil {
			path, err = w.save(data)
		}
		if err != nil {
			failure = err
		}
		return path
	})
	return args, failure
}

func (w *Wrapper) save(values []byte) (string, error) {
	dir, err := w.tempDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "values.yaml")
	return filepath.ToSlash(path), os.WriteFile(path, values, 0o600) // --set-file would take a backslash as an escape
}
