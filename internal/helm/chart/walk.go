// Package chart reads the files of a chart that is on disk.
package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Visitor gets a file's name, with slashes and from the chart's top, and its content.
// Inside a subchart's archive the name goes on after the archive's: charts/db.tgz/values.yaml.
type Visitor func(name string, content []byte) error

// maxDepth ends a loop of links, or an archive that holds itself.
const maxDepth = 40

// Walk visits each file of a chart's folder or archive, and of the archives in
// it. Like Helm, it follows links.
func Walk(chart string, visit Visitor) error {
	info, err := os.Stat(chart)
	if err != nil {
		return err
	}
	w := &walker{visit: visit}
	if info.IsDir() {
		return w.folder(chart, "")
	}
	archive, err := manifest.ReadFile(chart)
	if err != nil {
		return err
	}
	return w.archive(archive, "")
}

type walker struct {
	visit Visitor
	size  int // of all that has been read
}

func (w *walker) folder(dir, name string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		if err := w.entry(filepath.Join(dir, entry.Name()), path.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) entry(file, name string) error {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return w.folder(file, name)
	case !info.Mode().IsRegular():
		return nil
	}
	content, err := manifest.ReadFile(file)
	if err != nil {
		return err
	}
	return w.file(name, content)
}

func (w *walker) file(name string, content []byte) error {
	w.size += len(content)
	switch {
	case w.size > manifest.MaxSize:
		return manifest.ErrTooLarge
	case strings.Count(name, "/") > maxDepth:
		return fmt.Errorf("%s is nested too deeply", name)
	case strings.HasSuffix(name, ".tgz"):
		return w.archive(content, name)
	}
	return w.visit(name, content)
}

func (w *walker) archive(zipped []byte, name string) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return err
	}
	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		content, err := manifest.Read(archive)
		if err != nil {
			return err
		}
		// The first folder is the chart's name. Like Helm, this allows for an archive from Windows.
		separator := "/"
		if strings.Contains(header.Name, `\`) {
			separator = `\`
		}
		_, inChart, _ := strings.Cut(header.Name, separator)
		inChart = strings.ReplaceAll(inChart, separator, "/")
		if err := w.file(path.Join(name, inChart), content); err != nil {
			return err
		}
	}
}
