package argocd

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Repository is the checkout that an application may read.
type Repository struct {
	// Root is its top folder and Dir the application's, with links resolved.
	Root, Dir string
}

// openRepository takes for the root the nearest folder from which sourcePath
// leads to dir. Without one, nothing above dir is known to be the repository's.
func openRepository(dir, sourcePath string) (Repository, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Repository{}, err
	}
	r := Repository{Root: dir, Dir: dir}
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if resolved, _ := filepath.EvalSymlinks(filepath.Join(root, sourcePath)); resolved == dir {
			r.Root = root
			break
		}
	}
	return r, r.checkLinks(dir, map[string]bool{})
}

func (r Repository) holds(path string) bool {
	relative, err := filepath.Rel(r.Root, path)
	return err == nil && filepath.IsLocal(relative)
}

// confine resolves the links in path, and refuses a result outside the
// repository. The refusal does not tell whether such a file exists.
func (r Repository) confine(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	name, _ := filepath.Rel(r.Root, path)
	resolved, err := filepath.EvalSymlinks(path)
	missing, _ := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil && r.holds(resolved):
		return resolved, nil
	case missing != nil && r.holds(missing.Path) && r.holds(path):
		return "", fmt.Errorf("%s: %w", name, missing.Err)
	}
	return "", fmt.Errorf("%s leads outside the repository", name)
}

func (r Repository) readFile(path string) ([]byte, error) {
	path, err := r.confine(path)
	if err != nil {
		return nil, err
	}
	return manifest.ReadFile(path)
}

// checkLinks covers values.yaml and all else that Helm reads from a chart's folder.
func (r Repository) checkLinks(dir string, seen map[string]bool) error {
	if seen[dir] {
		return nil
	}
	seen[dir] = true
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		target, err := r.confine(path)
		if err != nil {
			return err
		}
		return r.checkLinks(target, seen)
	})
}
