package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const rulesFile = "helm-stamp.yaml"

// findRules returns the nearest rules file from the working folder up to root,
// or "". Outside a repository it looks only in the working folder, because a
// file further up may be anyone's.
func findRules(root string) (string, error) {
	if _, err := os.Lstat(rulesFile); !errors.Is(err, fs.ErrNotExist) {
		return rulesFile, err
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	nearest := ""
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, rulesFile)); err == nil && nearest == "" {
			nearest = filepath.Join(dir, rulesFile)
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); dir == root || root == "" && err == nil {
			return nearest, nil
		}
		if dir == filepath.Dir(dir) {
			return "", nil
		}
	}
}
