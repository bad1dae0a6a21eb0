package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/internal/helm"
)

func (p *process) newSetupFlags() *pflag.FlagSet {
	flags := p.flagSet("setup [FLAGS]\n\nRegisters the post-renderer plugin " + helm.RendererPlugin + ", which Helm 4 needs for --post-renderer.")
	flags.Bool("diff", false, `register a plugin named "diff" instead, where helm-diff is not installed`)
	flags.Bool("remove", false, "take both away; with --diff, only that one")
	return flags
}

func (p *process) setup(ctx context.Context) error {
	flags := p.newSetupFlags()
	rest, err := p.parse(flags)
	if err != nil {
		return err
	}
	if len(rest) > 0 {
		return fmt.Errorf("setup takes no argument, but got %q", rest[0])
	}
	h, dirs, err := p.helmAndPluginDirs(ctx)
	if err != nil {
		return err
	}
	var report string
	switch {
	case isOn(flags, "remove"):
		report, err = unregister(dirs, isOn(flags, "diff"))
	case isOn(flags, "diff"):
		report, err = registerDiff(h, dirs)
	default:
		report, err = registerRenderer(ctx, h, dirs)
	}
	if err != nil {
		return err
	}
	return p.print(ctx, []byte(report))
}

func (p *process) helmAndPluginDirs(ctx context.Context) (*helm.Helm, []string, error) {
	h, err := helm.Find(p.env, p.self)
	if err != nil {
		return nil, nil, err
	}
	dirs, err := h.PluginDirs(ctx)
	return h, dirs, err
}

func unregister(dirs []string, onlyDiff bool) (report string, err error) {
	for _, plugin := range helm.Plugins(dirs) {
		if plugin.Ours && (!onlyDiff || plugin.Name == "diff") {
			if err := os.RemoveAll(plugin.Dir); err != nil {
				return "", err
			}
			report += "Removed " + plugin.Dir + "\n"
		}
	}
	if report == "" {
		report = "Nothing is registered.\n"
	}
	return report, nil
}

func registerDiff(h *helm.Helm, dirs []string) (string, error) {
	if plugin := helm.FindPlugin(dirs, "diff"); plugin != nil && !plugin.Ours {
		return "A diff plugin is installed in " + plugin.Dir + ", so none is needed.\n", nil
	}
	return `Registered "helm diff" in ` + dirs[0] + "\n", h.RegisterDiff(dirs[0])
}

func registerRenderer(ctx context.Context, h *helm.Helm, dirs []string) (string, error) {
	major, err := h.Major(ctx)
	if err != nil {
		return "", err
	}
	if major < 4 {
		return "Helm 3 needs no setup. Use: --post-renderer " + h.Self + "\n", nil
	}
	if other := helm3Reading(ctx, h, dirs[0]); other != nil {
		return "", fmt.Errorf(`%s is a Helm 3 that also reads %s, and %s would disable all of its plugins; give each Helm its own HELM_DATA_HOME, or run "helm stamp upgrade ...", which needs no setup`,
			other.Path, dirs[0], helm.RendererPlugin)
	}
	return "Registered in " + dirs[0] + ". Use: --post-renderer " + helm.RendererPlugin + "\n", h.RegisterRenderer(dirs[0])
}

// helm3Reading returns a Helm 3 on PATH that loads the plugins in dir, or nil.
func helm3Reading(ctx context.Context, h *helm.Helm, dir string) *helm.Helm {
	for _, other := range h.Others() {
		if major, err := other.Major(ctx); err != nil || major != 3 {
			continue
		}
		if dirs, err := other.PluginDirs(ctx); err != nil || slices.Contains(dirs, dir) {
			return other
		}
	}
	return nil
}
