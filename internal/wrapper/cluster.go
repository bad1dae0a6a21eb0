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

// readState reads the release that line names. Helm is slow to start, and decodes
// every revision to find the latest. So the usual case, a release in Secrets whose
// last deploy succeeded, is read here. Helm answers all others, and gives any error.
func (w *Wrapper) readState(ctx context.Context, line args.Line) (helm.State, error) {
	if !w.Helm.StoresInSecrets() {
		return w.Helm.State(ctx, line)
	}
	stored, err := w.Cluster.LatestRelease(ctx, w.Namespace, line.ReleaseName())
	if err == nil && stored == nil {
		return helm.State{}, nil
	}
	latest, decodeErr := helm.DecodeRelease(stored)
	if err != nil || decodeErr != nil || !latest.IsDeployed() {
		return w.Helm.State(ctx, line)
	}
	return helm.State{Last: latest, Deployed: latest}, nil
}
