// Package plugin lists Helm's plugins, and registers helm-stamp as one.
package plugin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Plugin is an installed Helm plugin.
type Plugin struct {
	Name, Version, Dir string
	// Ours is true for a plugin that setup registered.
	Ours     bool
	manifest *yamledit.Node
}

// NeedsHelm4 reports whether the plugin's manifest would break a Helm 3 that read it.
func (p Plugin) NeedsHelm4() bool { return yamledit.Get(p.manifest, "apiVersion") != nil }

// Program is the link through which a plugin of ours starts this program.
func (p Plugin) Program() string { return filepath.Join(p.Dir, programName()) }

func programName() string {
	if runtime.GOOS == "windows" {
		return "helm-stamp.exe"
	}
	return "helm-stamp"
}

// Dirs returns the folders in which h looks for plugins. There is at least one.
func Dirs(ctx context.Context, h *helm.Helm) ([]string, error) {
	list, err := h.PluginPath(ctx)
	if err != nil {
		return nil, err
	}
	if list == "" {
		return nil, fmt.Errorf("%s names no plugin folder", h.Path)
	}
	dirs := filepath.SplitList(list)
	for i := range dirs {
		dirs[i], _ = filepath.Abs(dirs[i])
	}
	return dirs, nil
}

// List returns the plugins in dirs. Like Helm, it passes over what it cannot read.
func List(dirs []string) []Plugin {
	var plugins []Plugin
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if p, err := read(filepath.Join(dir, entry.Name())); err == nil {
				plugins = append(plugins, p)
			}
		}
	}
	return plugins
}

func read(dir string) (Plugin, error) {
	text, err := manifest.ReadFile(filepath.Join(dir, "plugin.yaml"))
	if err != nil {
		return Plugin{}, err
	}
	p := Plugin{Dir: dir, Ours: isOurs(dir)}
	if doc, err := yamledit.Parse(text); err == nil {
		p.manifest = doc.Root
	}
	p.Name = yamledit.Text(yamledit.Get(p.manifest, "name"))
	p.Version = yamledit.Text(yamledit.Get(p.manifest, "version"))
	return p, nil
}

// Find returns the plugin called name, or nil.
func Find(dirs []string, name string) *Plugin {
	for _, p := range List(dirs) {
		if p.Name == name {
			return &p
		}
	}
	return nil
}
