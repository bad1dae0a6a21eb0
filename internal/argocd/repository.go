package argocd

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// checkoutsFolder is where Argo CD's plugin server unpacks each checkout, under a random name.
const checkoutsFolder = "_cmp_server"

// repository is the checkout that an application may read.
type repository struct {
	// root is its top folder and dir the application's, with links resolved.
	root, dir string
	// prefix is the path of root in the Git repository. It is empty unless Argo
	// CD sent only a part, as it does for manifest-generate-paths.
	prefix string
}

// openRepository finds the checkout around dir, which is sourcePath in the Git repository.
func openRepository(dir, sourcePath string) (repository, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return repository{}, err
	}
	r := locate(dir, sourcePath)
	return r, r.checkLinks(dir, map[string]bool{})
}

func locate(dir, sourcePath string) repository {
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		resolved, _ := filepath.EvalSymlinks(filepath.Join(root, sourcePath))
		if resolved == dir {
			return repository{root: root, dir: dir}
		}
	}
	// In a partial checkout, dir ends in only the last folders of sourcePath.
	r := repository{root: dir, dir: dir, prefix: strings.Trim(path.Clean("/"+sourcePath), "/")}
	for r.prefix != "" && filepath.Base(r.root) == path.Base(r.prefix) {
		r.root = filepath.Dir(r.root)
		r.prefix = strings.TrimSuffix(strings.TrimSuffix(r.prefix, path.Base(r.prefix)), "/")
	}
	if r.root == dir && filepath.Base(filepath.Dir(dir)) != checkoutsFolder {
		r.prefix = "" // this is no checkout of Argo CD's, so dir is all that is known
	}
	return r
}

func (r repository) isPartial() bool { return r.prefix != "" }

func (r repository) holds(file string) bool {
	relative, err := filepath.Rel(r.root, file)
	return err == nil && filepath.IsLocal(relative)
}

// outside is the refusal of a name. It does not tell whether such a file exists.
func (r repository) outside(name string) error {
	if r.isPartial() {
		return fmt.Errorf("%s leads outside the repository's folder %s, which is all that Argo CD sent; if it is in the repository, add it to manifest-generate-paths", name, r.prefix)
	}
	return fmt.Errorf("%s leads outside the repository", name)
}

// confine resolves the links in a path, and refuses a result outside the repository.
func (r repository) confine(file string) (string, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(file)
	if err == nil && r.holds(resolved) {
		return resolved, nil
	}
	name, _ := filepath.Rel(r.root, file)
	missing, isPathError := errors.AsType[*fs.PathError](err)
	if isPathError && r.holds(missing.Path) && r.holds(file) {
		return "", fmt.Errorf("%s: %w", name, missing.Err)
	}
	return "", r.outside(name)
}

func (r repository) readFile(file string) ([]byte, error) {
	file, err := r.confine(file)
	if err != nil {
		return nil, err
	}
	return manifest.ReadFile(file)
}

// checkLinks covers values.yaml and all else that Helm reads from a chart's folder.
func (r repository) checkLinks(dir string, seen map[string]bool) error {
	if seen[dir] {
		return nil
	}
	seen[dir] = true
	return filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		target, err := r.confine(file)
		if err != nil {
			return err
		}
		return r.checkLinks(target, seen)
	})
}
