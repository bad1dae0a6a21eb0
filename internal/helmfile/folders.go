// Package helmfile finds out what a helmfile run is working on.
package helmfile

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/process"
)

const defaultFolder = "helmfile.d"

// Folders returns the folders from which to look for rules, best first. That is
// only workingDir, unless helmfile started this program.
func Folders(workingDir string, env helm.Env) []string {
	for ancestor := range process.Ancestors(os.Getppid()) {
		if isHelmfile(ancestor) {
			return foldersOfRun(fileOption(ancestor.Args, env), workingDir, env.Get("PWD"))
		}
	}
	return []string{workingDir}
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

// foldersOfRun knows that helmfile stays where it was started if it has a folder
// of several files. For one file, and for each under helmfiles:, it moves to that
// file's folder, and leaves PWD naming the start.
func foldersOfRun(file, workingDir, startDir string) []string {
	hasStayed := !filepath.IsAbs(file) || startDir == "" || helm.SameFile(startDir, workingDir)
	if folder := resolve(workingDir, file); hasStayed && isDir(folder) {
		return []string{folder, workingDir}
	}
	top := resolve(cmp.Or(startDir, workingDir), file)
	if !isDir(top) {
		top = filepath.Dir(top)
	}
	if !isDir(top) || helm.SameFile(top, workingDir) {
		return []string{workingDir}
	}
	return []string{workingDir, top}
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
