// Package helmfile finds out what a helmfile run is working on.
package helmfile

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/process"
)

const defaultFolder = "helmfile.d"

// Run is a run of helmfile, which moves between folders as it works. For one
// file, and for each under helmfiles:, it moves to that file's folder. For a
// folder of several files it stays where it is.
//
// After "cd /repo; helmfile -f deploy/helmfile.yaml", whose helmfiles: names
// ../apps/a.yaml, startDir is /repo, top is /repo/deploy/helmfile.yaml, and
// workingDir is /repo/deploy or /repo/apps.
type Run struct {
	startDir string
	// top is the file or folder that helmfile was asked to work on. It is empty if it was not found.
	top        string
	workingDir string
}

// Current returns the run that started this program, or nil.
func Current(env helm.Env) *Run {
	for ancestor := range process.Ancestors(os.Getppid()) {
		if !isHelmfile(ancestor) {
			continue
		}
		workingDir, err := os.Getwd()
		if err != nil {
			return nil
		}
		return newRun(fileOption(ancestor.Args, env), env.Get("PWD"), workingDir)
	}
	return nil
}

// newRun takes for the start the first folder from which the file option leads somewhere.
// That is pwd, unless a program other than a shell started helmfile and left PWD stale.
func newRun(file, pwd, workingDir string) *Run {
	names := []string{file}
	if file == "" {
		names = []string{"helmfile.yaml", "helmfile.yaml.gotmpl", defaultFolder}
	}
	starts := []string{cmp.Or(pwd, workingDir)}
	for dir := workingDir; !slices.Contains(starts[1:], dir); dir = filepath.Dir(dir) {
		starts = append(starts, dir)
	}
	for _, start := range starts {
		for _, name := range names {
			if _, err := os.Stat(resolve(start, name)); err == nil {
				return &Run{startDir: start, top: resolve(start, name), workingDir: workingDir}
			}
		}
	}
	return &Run{startDir: starts[0], workingDir: workingDir}
}

// Resolve returns a path that the user gave in a variable, as it was meant where helmfile was started.
func Resolve(path string, env helm.Env) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	run := Current(env)
	if run == nil {
		return path
	}
	return filepath.Join(run.startDir, path)
}

func isHelmfile(p process.Process) bool {
	return strings.HasPrefix(strings.TrimPrefix(filepath.Base(p.Path), "."), "helmfile") // Nix has .helmfile-wrapped
}

// fileOption returns the file or folder that a helmfile command line names, or "".
func fileOption(words []string, env helm.Env) string {
	file := ""
	for i, word := range words {
		switch {
		case (word == "-f" || word == "--file") && i+1 < len(words):
			file = words[i+1]
		case strings.HasPrefix(word, "--file="):
			file = strings.TrimPrefix(word, "--file=")
		case strings.HasPrefix(word, "-f"):
			file = strings.TrimPrefix(word[len("-f"):], "=")
		}
	}
	return cmp.Or(file, env.Get("HELMFILE_FILE_PATH"))
}

// Folders returns the folders from which to look for rules, best first.
func (r *Run) Folders() []string {
	switch {
	case r.top == "":
		return []string{r.workingDir}
	case !isDir(r.top):
		return []string{r.workingDir, filepath.Dir(r.top)}
	case helm.SameFile(r.startDir, r.workingDir): // it has stayed, so the release is from top
		return []string{r.top, r.workingDir}
	}
	return []string{r.workingDir, r.top}
}

// NestedFolders returns the folders of several files, under any helmfiles:,
// for whose releases helmfile runs helm in the working folder.
func (r *Run) NestedFolders() []string {
	var folders []string
	seen := map[string]bool{}
	// visit follows an entry of helmfiles:, which helmfile reads while it is in dir.
	var visit func(entry, dir string)
	visit = func(entry, dir string) {
		files := stateFilesAt(entry)
		stays := isDir(entry) && len(files) > 1
		if stays && entry != r.top && helm.SameFile(dir, r.workingDir) {
			folders = append(folders, entry)
		}
		for _, file := range files {
			if seen[file] {
				continue
			}
			seen[file] = true
			if !stays {
				dir = filepath.Dir(file)
			}
			for _, child := range childrenOf(file) {
				visit(child, dir)
			}
		}
	}
	if r.top != "" {
		visit(r.top, r.startDir)
	}
	return folders
}

// childrenOf returns the entries of a file's helmfiles:.
func childrenOf(path string) []string {
	text, _ := manifest.ReadFile(path)
	if !bytes.Contains(text, []byte("helmfiles")) { // most files are not worth parsing
		return nil
	}
	return readState(path, 0).children
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
