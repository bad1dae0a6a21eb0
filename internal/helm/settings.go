package helm

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// Version returns what "helm version --short" prints.
func (h *Helm) Version(ctx context.Context) (string, error) {
	out, err := h.Output(ctx, args.New("version").WithOn("short"), nil)
	return strings.TrimSpace(string(out)), err
}

// Major returns 3 or 4.
func (h *Helm) Major(ctx context.Context) (int, error) {
	if h.major != 0 {
		return h.major, nil
	}
	version, err := h.Version(ctx)
	if err != nil {
		return 0, err
	}
	major := leadingNumber(strings.TrimPrefix(version, "v"))
	if major < 3 {
		return 0, fmt.Errorf("%s reports version %q; helm-stamp needs Helm 3 or 4", h.Path, version)
	}
	h.major = major
	return major, nil
}

// Setting returns one of Helm's settings, as "helm env" gives it.
func (h *Helm) Setting(ctx context.Context, name string) (string, error) {
	value := h.Env.Get(name)
	if value != "" && !h.isScript { // a script may set its own
		return value, nil
	}
	out, err := h.Output(ctx, args.New("env", name), nil)
	return strings.TrimSpace(string(out)), err
}

// PluginPath returns HELM_PLUGINS. Every Helm 4 deploy needs it, so where it
// follows from the environment helm is not asked.
func (h *Helm) PluginPath(ctx context.Context) (string, error) {
	const name = "HELM_PLUGINS"
	_, isSet := h.Env.Lookup(name)
	if home := dataHome(h.Env); home != "" && !isSet && !h.isScript {
		return filepath.Join(home, "plugins"), nil
	}
	return h.Setting(ctx, name)
}

// dataHome returns Helm's data folder, or "" if only helm can say.
func dataHome(env Env) string {
	switch {
	case env.Get("HELM_DATA_HOME") != "":
		return env.Get("HELM_DATA_HOME")
	case env.Get("XDG_DATA_HOME") != "":
		return filepath.Join(env.Get("XDG_DATA_HOME"), "helm")
	case runtime.GOOS == "linux" && env.Get("HOME") != "":
		return filepath.Join(env.Get("HOME"), ".local", "share", "helm")
	}
	return ""
}

// StoresInSecrets reports whether this Helm is known to keep its releases in Secrets.
func (h *Helm) StoresInSecrets() bool {
	return !h.isScript && slices.Contains([]string{"", "secret", "secrets"}, h.Env.Get("HELM_DRIVER"))
}
