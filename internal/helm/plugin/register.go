package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/safefile"
)

const (
	// Renderer is the name and folder of the Helm 4 post-renderer that setup registers.
	Renderer = "stamp-renderer"
	// DiffVersion is that of the helm-diff whose flags the diff takes. helmfile checks it.
	DiffVersion = "3.15.11"
	// diffFolder holds the stand-in for helm-diff.
	diffFolder = "stamp-diff"
	// marker tells both from a user's plugins, here and in the uninstall hook.
	marker = ".helm-stamp"
)

func isOurs(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, marker))
	return err == nil
}

// RegisterRenderer adds a Helm 4 post-renderer called name to dir. It runs the program self with command.
func RegisterRenderer(dir, name, self, command string) error {
	return register(filepath.Join(dir, name), self, fmt.Sprintf(`apiVersion: v1
type: postrenderer/v1
name: %s
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - {command: "${HELM_PLUGIN_DIR}/%s", args: [%s]}
`, name, programName(), command))
}

// RegisterDiff adds a plugin named diff to dir. Helm before 3.18 loads no plugin
// at all if one has "args", and passes over a platformCommand that names no system.
func RegisterDiff(dir, self string) error {
	return register(filepath.Join(dir, diffFolder), self, fmt.Sprintf(`name: diff
version: %s
usage: Preview an upgrade, with helm-stamp
description: The diff that is built into helm-stamp
command: "${HELM_PLUGIN_DIR}/%s diff"
`, DiffVersion, programName()))
}

// register starts this program through a link, because Helm would cut its real
// path at each space and expand each dollar. The manifest comes last, so that
// Helm never sees half a plugin.
func register(dir, self, manifestText string) error {
	entries, _ := os.ReadDir(dir)
	if len(entries) > 0 && !isOurs(dir) {
		return fmt.Errorf("%s is in the way and is not helm-stamp's", dir)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, marker), nil, 0o644); err != nil {
		return err
	}
	if err := linkProgram(self, filepath.Join(dir, programName())); err != nil {
		return err
	}
	return safefile.Write(filepath.Join(dir, "plugin.yaml"), []byte(manifestText))
}

func linkProgram(self, link string) error {
	if helm.SameFile(link, self) {
		return nil
	}
	if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := os.Symlink(self, link)
	if err == nil || runtime.GOOS != "windows" {
		return err
	}
	program, err := os.ReadFile(self) // Windows allows links only to some users
	if err != nil {
		return err
	}
	return os.WriteFile(link, program, 0o755)
}

// LinkAll makes each of plugins appear in dir too.
func LinkAll(plugins []Plugin, dir string) error {
	for i, p := range plugins {
		link := filepath.Join(dir, filepath.Base(p.Dir))
		if _, err := os.Lstat(link); err == nil {
			link = fmt.Sprint(link, "-", i)
		}
		err := os.Symlink(p.Dir, link)
		// Windows allows links only to some users. The others lose getter plugins, and Helm says so.
		if err != nil && runtime.GOOS != "windows" {
			return err
		}
	}
	return nil
}
