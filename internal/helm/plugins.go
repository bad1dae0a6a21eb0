package helm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/safefile"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// The plugins that setup registers, by folder.
const (
	RendererPlugin = "stamp-renderer"
	DiffPlugin     = "stamp-diff"
	// marker tells them from a user's plugins, here and in the uninstall hook.
	marker = ".helm-stamp"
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

// PluginDirs returns the folders in which helm looks for plugins.
func (h *Helm) PluginDirs(ctx context.Context) ([]string, error) {
	list, err := h.Setting(ctx, "HELM_PLUGINS", nil)
	if err == nil && list == "" {
		err = fmt.Errorf("%s names no plugin folder", h.Path)
	}
	dirs := filepath.SplitList(list)
	for i := range dirs {
		dirs[i], _ = filepath.Abs(dirs[i])
	}
	return dirs, err
}

// Plugins lists the plugins in dirs. Like Helm, it passes over what it cannot read.
func Plugins(dirs []string) []Plugin {
	var plugins []Plugin
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			p := Plugin{Dir: filepath.Join(dir, entry.Name())}
			text, err := manifest.ReadFile(filepath.Join(p.Dir, "plugin.yaml"))
			if err != nil {
				continue
			}
			if doc, err := yamledit.Parse(text); err == nil {
				p.manifest = doc.Root
			}
			_, err = os.Stat(filepath.Join(p.Dir, marker))
			p.Name, p.Version, p.Ours = yamledit.Text(yamledit.Get(p.manifest, "name")), yamledit.Text(yamledit.Get(p.manifest, "version")), err == nil
			plugins = append(plugins, p)
		}
	}
	return plugins
}

// FindPlugin returns the plugin called name, or nil.
func FindPlugin(dirs []string, name string) *Plugin {
	for _, p := range Plugins(dirs) {
		if p.Name == name {
			return &p
		}
	}
	return nil
}

// RegisterRenderer adds the Helm 4 post-renderer plugin to dir.
func (h *Helm) RegisterRenderer(dir string) error {
	return h.register(filepath.Join(dir, RendererPlugin), rendererManifest(RendererPlugin, "render"))
}

func rendererManifest(name, command string) string {
	return fmt.Sprintf(`apiVersion: v1
type: postrenderer/v1
name: %s
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - {command: "${HELM_PLUGIN_DIR}/%s", args: [%s]}
`, name, programName(), command)
}

// RegisterDiff adds a plugin named diff to dir. Its version is that of the
// helm-diff whose flags it takes, because helmfile checks it.
func (h *Helm) RegisterDiff(dir string) error {
	return h.register(filepath.Join(dir, DiffPlugin), fmt.Sprintf(`name: diff
version: 3.15.11
usage: Preview an upgrade, with helm-stamp
description: The diff that is built into helm-stamp
platformCommand:
  - {command: "${HELM_PLUGIN_DIR}/%s", args: [diff]}
`, programName()))
}

// register starts this program through a link, because Helm would cut its real
// path at each space and expand each dollar. The manifest comes last, so that
// Helm never sees half a plugin.
func (h *Helm) register(dir, manifestText string) error {
	if _, err := os.Stat(filepath.Join(dir, marker)); err != nil {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			return fmt.Errorf("%s is in the way and is not helm-stamp's", dir)
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, marker), nil, 0o644); err != nil {
		return err
	}
	if err := linkProgram(h.Self, filepath.Join(dir, programName())); err != nil {
		return err
	}
	return safefile.Write(filepath.Join(dir, "plugin.yaml"), []byte(manifestText))
}

func linkProgram(self, link string) error {
	if isSelf(link, self) {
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
