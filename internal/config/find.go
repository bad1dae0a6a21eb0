package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helmfile"
)

// FileName is the rules file's usual name.
const FileName = "helm-stamp.yaml"

var fileNames = []string{FileName, "helm-stamp.yml"}

// Search looks for the nearest rules file, from the working folder up to the
// root of its Git repository. Under helmfile it also looks from the helmfile's
// folder, because helmfile may run helm elsewhere.
type Search struct {
	// Root, if set, is the only folder to stop at, and all below it is trusted.
	Root string
	Env  helm.Env
	Log  io.Writer
}

// Find returns the file, or "" if there is none.
func (s Search) Find() (string, error) {
	workingDir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	var file string
	if run := s.helmfileRun(); run != nil {
		file, err = s.underHelmfile(run)
	} else {
		file, err = s.From(workingDir)
	}
	return shortName(file, workingDir), err
}

func (s Search) helmfileRun() *helmfile.Run {
	if s.Root != "" {
		return nil
	}
	return helmfile.Current(s.Env)
}

func (s Search) underHelmfile(run *helmfile.Run) (file string, err error) {
	for _, start := range run.Folders() {
		file, err = s.From(start)
		if err != nil {
			return "", err
		}
		if file != "" {
			break
		}
	}
	// Nothing says which helmfile a release is from, so these must not have rules of their own.
	for _, folder := range run.NestedFolders() {
		own, err := s.From(folder)
		if err != nil {
			return "", err
		}
		if own != "" && !helm.SameFile(own, file) {
			return "", fmt.Errorf("%s would be missed, because helmfile runs helm for %s from above it; under helmfiles:, name that folder's files with *.yaml, or %s",
				own, folder, wayOut(own))
		}
	}
	return file, nil
}

// shortName leaves out the folder of a file in the working folder.
func shortName(file, workingDir string) string {
	if file != "" && helm.SameFile(filepath.Dir(file), workingDir) {
		return filepath.Base(file)
	}
	return file
}

// From returns the nearest file in or above start, which is an absolute path, or "".
func (s Search) From(start string) (string, error) {
	start, err := filepath.EvalSymlinks(start)
	if err != nil {
		return "", err
	}
	dirs, inRepository := s.upward(start)
	for _, dir := range dirs {
		file, err := fileIn(dir)
		switch {
		case err != nil:
			return "", err
		case file == "":
			continue
		case dir == start || s.Root != "":
			return file, nil
		}
		return s.ifTrusted(file, start, inRepository)
	}
	return "", nil
}

// upward lists start and the folders above it, to the top of its repository if it is in one.
func (s Search) upward(start string) (dirs []string, inRepository bool) {
	for dir := start; ; dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		_, err := os.Lstat(filepath.Join(dir, ".git"))
		isGitRoot := err == nil
		switch {
		case dir == s.Root, s.Root == "" && isGitRoot:
			return dirs, true
		case dir == filepath.Dir(dir) && s.Root != "":
			return dirs[:1], false
		case dir == filepath.Dir(dir):
			return dirs, false
		}
	}
}

// fileIn returns the rules file in dir, or "".
func fileIn(dir string) (string, error) {
	var found []string
	for _, name := range fileNames {
		path := filepath.Join(dir, name)
		_, err := os.Lstat(path)
		if err == nil {
			found = append(found, path)
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return "", err
		}
	}
	switch len(found) {
	case 0:
		return "", nil
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%s and %s are both rules files; keep one, or %s", found[0], found[1], wayOut(found[0]))
}

func wayOut(file string) string {
	return fmt.Sprintf("set HELM_STAMP_RULES=%s to use it, or HELM_STAMP_RULES=%s to go without", file, noFile)
}

// ifTrusted judges a file above start, which may be anyone's.
func (s Search) ifTrusted(file, start string, inRepository bool) (string, error) {
	switch judge(ownersOf(file, start), inRepository) {
	case use:
		return file, nil
	case stop:
		return "", fmt.Errorf("%s is not known to be yours, so it is not picked up from below; %s", file, wayOut(file))
	}
	_, _ = fmt.Fprintf(s.Log, "helm-stamp: warning: ignoring %s, which another user owns; %s\n", file, wayOut(file))
	return "", nil
}

// owners are the user ids that decide whether a file is trusted. All are unknownOwner on Windows.
type owners struct{ file, folder, self int }

const (
	unknownOwner = -1
	rootOwner    = 0
)

func ownersOf(file, start string) owners {
	return owners{file: ownerOf(file), folder: ownerOf(start), self: os.Geteuid()}
}

type verdict int

const (
	use verdict = iota
	stop
	ignore
)

func judge(o owners, inRepository bool) verdict {
	// In CI a whole checkout often belongs to another user than the one who deploys it.
	belongsToCheckout := o.file == o.folder
	switch {
	case o.file == o.self && o.file != unknownOwner:
		return use
	case inRepository && (belongsToCheckout || o.file == rootOwner):
		return use
	case inRepository || belongsToCheckout:
		return stop
	}
	return ignore // or a stranger's file in /tmp could stop every deploy below it
}
