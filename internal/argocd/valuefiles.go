package argocd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// findValueFiles returns the files that the entries of valueFiles name, in
// order. A file that is named outright keeps its place even if a glob matches it too.
func (r repository) findValueFiles(entries []string) ([]string, error) {
	filesOf := make([][]string, len(entries))
	isListed := map[string]bool{}
	for i, entry := range entries {
		path, err := r.valueFilePath(entry)
		if err != nil {
			return nil, err
		}
		file, err := r.confine(path)
		if err == nil {
			filesOf[i] = []string{file}
			isListed[file] = true
		} else if !strings.ContainsAny(entry, "*?[{") {
			return nil, err
		}
	}
	var files []string
	for i, entry := range entries {
		if filesOf[i] != nil {
			files = append(files, filesOf[i]...)
			continue
		}
		matches, err := r.glob(entry)
		if err != nil {
			return nil, err
		}
		for _, file := range matches {
			if !isListed[file] {
				files = append(files, file)
				isListed[file] = true
			}
		}
	}
	return files, nil
}

// valueFilePath takes a leading slash for the root of the repository.
func (r repository) valueFilePath(entry string) (string, error) {
	if strings.Contains(entry, "://") {
		return "", fmt.Errorf("%s is a URL; only files in the repository are read", entry)
	}
	if !strings.HasPrefix(entry, "/") {
		return filepath.Join(r.dir, entry), nil
	}
	if !r.isPartial() {
		return filepath.Join(r.root, entry), nil
	}
	inside, found := strings.CutPrefix(filepath.ToSlash(filepath.Clean(entry)), "/"+r.prefix+"/")
	if !found {
		return "", r.outside(entry)
	}
	return filepath.Join(r.root, inside), nil
}

// glob never lists a folder outside the repository, even through a link.
func (r repository) glob(entry string) ([]string, error) {
	path, err := r.valueFilePath(entry)
	if err != nil {
		return nil, err
	}
	if !r.holds(path) {
		return nil, r.outside(entry)
	}
	pattern, err := filepath.Rel(r.root, path)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(r.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	names, err := doublestar.Glob(root.FS(), filepath.ToSlash(pattern), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", entry, err)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s matches no file", entry)
	}
	files := make([]string, len(names))
	for i, name := range names {
		files[i], err = r.confine(filepath.Join(r.root, name))
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
