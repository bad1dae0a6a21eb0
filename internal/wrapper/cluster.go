package wrapper

import (
	"context"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// ClusterSettings returns what leads to the cluster that h would reach with line.
func ClusterSettings(ctx context.Context, h *helm.Helm, line args.Line) cluster.Settings {
	line, env := h.AsSeen(ctx, line)
	flags := map[string][]string{}
	for _, arg := range line.Global() {
		value := arg.Value
		if value == "" && !args.TakesValue(arg.Flag) {
			value = "true"
		}
		flags[arg.Flag] = append(flags[arg.Flag], value)
	}
	return cluster.Settings{Flags: flags, Getenv: env.Get}
}
