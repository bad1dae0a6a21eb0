package wrapper

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/safefile"
)

// withSources gives each document of a file in crds/ the comment that only its first has.
func withSources(output []byte) ([]manifest.Document, error) {
	docs, _, err := manifest.Split(output)
	for i, doc := range docs {
		comment := []byte(manifest.SourcePrefix + doc.Source + "\n")
		if doc.Source != "" && !bytes.Contains(doc.Text, comment) {
			docs[i].Text = append(comment, doc.Text...)
		}
	}
	return docs, err
}

// showOnly selects as Helm does. A pattern must match one of known, which also has
// the templates whose objects the rules have deleted.
func showOnly(docs, known []manifest.Document, patterns []string) ([]manifest.Document, error) {
	var shown []manifest.Document
	for _, pattern := range patterns {
		matches := func(doc manifest.Document) bool {
			_, name, _ := strings.Cut(doc.Source, "/")
			matched, _ := path.Match(filepath.ToSlash(pattern), name)
			return matched && name != ""
		}
		if !slices.ContainsFunc(known, matches) {
			return nil, fmt.Errorf("could not find template %s in chart", pattern)
		}
		for _, doc := range docs {
			if matches(doc) {
				shown = append(shown, doc)
			}
		}
	}
	return shown, nil
}

// writeFiles lays docs out as Helm does, and returns the report that Helm would print.
func writeFiles(docs []manifest.Document, dir string, line args.Line) ([]byte, error) {
	var paths []string
	files := map[string][]manifest.Document{}
	for _, doc := range docs {
		name := filepath.FromSlash(cmp.Or(doc.Source, "generated-by-postrender.yaml"))
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("template %s would be written outside %s", doc.Source, dir)
		}
		if line.IsOn("release-name") && !manifest.IsCRDFile(doc.Source) {
			name = filepath.Join(line.ReleaseName(), name)
		}
		path := filepath.Join(dir, name)
		if files[path] == nil {
			paths = append(paths, path)
		}
		files[path] = append(files[path], doc)
	}
	var report bytes.Buffer
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := safefile.Write(path, manifest.Join(files[path])); err != nil {
			return nil, err
		}
		report.WriteString(strings.Repeat("wrote "+path+"\n", len(files[path])))
	}
	return append(report.Bytes(), '\n'), nil
}
