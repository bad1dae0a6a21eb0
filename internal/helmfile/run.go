// Package helmfile finds out what a helmfile run is working on.
package helmfile

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/process"
)

const defaultFolder = "helmfile.d"

// Run is a run of helmfile, which moves between folders as it works. For one
// file, and for each under helmfiles:, it moves to that file's folder. For a
// folder of several files it stays where it is.
type Run struct {
	// file is the file or folder that it was asked to work on.
	file string
	// startDir is where it was started, which PWD still names.
	startDir   string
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
		return &Run{file: fileOption(ancestor.Args, env), startDir: cmp.Or(env.Get("PWD"), workingDir), workingDir: workingDir}
	}
	return nil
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

// fileOption returns the file or folder that a helmfile command line works on.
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
	return cmp.Or(file, env.Get("HELMFILE_FILE_PATH"), defaultFolder)
}

// Folders returns the folders from which to look for rules, best first.
func (r *Run) Folders() []string {
	if r.isInTopFolder() {
		return []string{resolve(r.workingDir, r.file), r.workingDir}
	}
	top := resolve(r.startDir, r.file)
	if !isDir(top) {
		top = filepath.Dir(top)
	}
	if !isDir(top) || helm.SameFile(top, r.workingDir) {
		return []string{r.workingDir}
	}
	return []string{r.workingDir, top}
}

// isInTopFolder reports whether helmfile was given a folder, and has stayed where it was started.
func (r *Run) isInTopFolder() bool {
	hasStayed := !filepath.IsAbs(r.file) || helm.SameFile(r.startDir, r.workingDir)
	return hasStayed && isDir(resolve(r.workingDir, r.file))
}

// NestedFolders returns the folders of several files under helmfiles: whose
// releases may be the ones that helm is run for here.
func (r *Run) NestedFolders() []string {
	current, _ := filepath.Glob(filepath.Join(r.workingDir, "helmfile.y*ml*"))
	top := resolve(r.startDir, r.file)
	switch {
	case r.isInTopFolder():
		current = stateFilesAt(resolve(r.workingDir, r.file))
	case helm.SameFile(filepath.Dir(top), r.workingDir) && r.file != defaultFolder:
		current = []string{top}
	}
	var folders []string
	for _, path := range current {
		text, _ := manifest.ReadFile(path)
		if bytes.Contains(text, []byte("helmfiles")) { // or it is not worth parsing
			folders = append(folders, readState(path, 0).childFolders...)
		}
	}
	return folders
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
