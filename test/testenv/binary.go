package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// BuildBinary builds a static helm-stamp, once, and returns its path.
// It is alone in its folder.
func BuildBinary() (string, error) { return buildOnce() }

// Binary is BuildBinary for a test.
func Binary(t T) string {
	t.Helper()
	path, err := BuildBinary()
	check(t, err)
	return path
}

var buildOnce = sync.OnceValues(func() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	if err := listSources(root); err != nil {
		return "", err
	}
	dir, err := TempDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "helm-stamp")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	build := exec.Command("go", "build", "-trimpath", "-o", path, "./cmd/helm-stamp")
	build.Dir = root
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building helm-stamp: %w\n%s", err, out)
	}
	return path, nil
})

// listSources makes go test's cache notice edits to the binary's sources:
// it tracks the folders that the test process reads, but not those that a child does.
func listSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
}
