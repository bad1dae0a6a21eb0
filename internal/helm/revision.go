package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// mayUseRevision reports whether the chart or the values in args may read
// .Release.Revision, which "helm template" always gives as 1. In doubt they may.
func mayUseRevision(args Args) bool {
	for _, path := range valueFiles(args) {
		if text, err := manifest.ReadFile(path); err != nil || mentionsRevision(text) {
			return true
		}
	}
	return mentionsRevision([]byte(strings.Join(args.Words(), " "))) || scanChart(args.chart(), 0) != nil
}

// mentionsRevision finds the field by name, and a print of all of .Release.
func mentionsRevision(text []byte) bool {
	return slices.ContainsFunc([]string{
		".Revision", `"Revision" `, `"Revision")`, `"Revision"}`, "{{ .Release }}", "{{.Release}}",
		"Yaml .Release", "Json .Release", "Yaml $.Release", "Json $.Release", ".Release | toYaml", ".Release | toJson",
	}, func(mention string) bool {
		for rest := text; ; {
			_, after, found := bytes.Cut(rest, []byte(mention))
			isWord := unicode.IsLetter(rune(mention[len(mention)-1]))
			if !found || !isWord || len(after) == 0 || after[0] != '.' && !unicode.IsLetter(rune(after[0])) {
				return found
			}
			rest = after
		}
	})
}

var errRevision = errors.New("may use the revision")

// scanChart returns an error for a mention of the revision, or for what it cannot read.
func scanChart(path string, links int) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || links > 8 {
		return errRevision
	}
	return filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Type() == fs.ModeSymlink:
			return scanChart(name, links+1)
		case entry.IsDir() && name != path && (entry.Name() == ".git" || entry.Name() == "crds" && !strings.Contains(name[len(path):], "templates")):
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		return scanFile(name, file, name == path && links == 0)
	})
}

func scanFile(name string, r io.Reader, isChart bool) error {
	if strings.HasSuffix(name, ".md") {
		return nil
	}
	if !isChart && !strings.HasSuffix(name, ".tgz") {
		text, err := manifest.Read(r)
		if mentionsRevision(text) {
			return errRevision
		}
		return err
	}
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(io.LimitReader(unzipped, manifest.MaxSize)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = scanFile(header.Name, archive, false)
		}
		if err != nil {
			return err
		}
	}
}
