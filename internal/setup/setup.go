// Package setup registers helm-stamp with Helm, and checks an installation.
package setup

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/plugin"
)

// Request says what to register. By default that is the post-renderer.
type Request struct {
	// Diff chooses the stand-in for helm-diff.
	Diff bool
	// Remove takes both plugins away, or with Diff only that one.
	Remove bool
}

// Run carries out r, and says what it did.
func Run(ctx context.Context, h *helm.Helm, r Request) (string, error) {
	dirs, err := plugin.Dirs(ctx, h)
	switch {
	case err != nil:
		return "", err
	case r.Remove:
		return unregister(dirs, r.Diff)
	case r.Diff:
		return registerDiff(h, dirs)
	}
	return registerRenderer(ctx, h, dirs[0])
}

func unregister(dirs []string, onlyDiff bool) (string, error) {
	report := ""
	for _, p := range plugin.List(dirs) {
		if !p.Ours || onlyDiff && p.Name != "diff" {
			continue
		}
		if err := os.RemoveAll(p.Dir); err != nil {
			return "", err
		}
		report += "Removed " + p.Dir + "\n"
	}
	if report == "" {
		return "Nothing is registered.\n", nil
	}
	return report, nil
}

func registerDiff(h *helm.Helm, dirs []string) (string, error) {
	installed := plugin.Find(dirs, "diff")
	if installed != nil && !installed.Ours {
		return "A diff plugin is installed in " + installed.Dir + ", so none is needed.\n", nil
	}
	if err := plugin.RegisterDiff(dirs[0], h.Self); err != nil {
		return "", err
	}
	return `Registered "helm diff" in ` + dirs[0] + "\n", nil
}

func registerRenderer(ctx context.Context, h *helm.Helm, dir string) (string, error) {
	major, err := h.Major(ctx)
	if err != nil {
		return "", err
	}
	if major == 3 {
		return "Helm 3 needs no setup. Use: --post-renderer " + h.Self + "\n", nil
	}
	if other := helm3Reading(ctx, h, dir); other != nil {
		return "", fmt.Errorf(`%s is a Helm 3 that also reads %s, and %s would disable all of its plugins; give each Helm its own HELM_DATA_HOME, or run "helm stamp upgrade ...", which needs no setup`,
			other.Path, dir, plugin.Renderer)
	}
	if err := plugin.RegisterRenderer(dir, plugin.Renderer, h.Self, "render"); err != nil {
		return "", err
	}
	return "Registered in " + dir + ". Use: --post-renderer " + plugin.Renderer + "\n", nil
}

// helm3Reading returns a Helm 3 on PATH that may load the plugins in one of dirs, or nil.
func helm3Reading(ctx context.Context, h *helm.Helm, dirs ...string) *helm.Helm {
	for _, other := range h.Others() {
		major, err := other.Major(ctx)
		if err != nil || major != 3 {
			continue
		}
		theirs, err := plugin.Dirs(ctx, other)
		isShared := slices.ContainsFunc(dirs, func(dir string) bool { return slices.Contains(theirs, dir) })
		if err != nil || isShared {
			return other
		}
	}
	return nil
}
