package wrapper

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// deployWithCRDs is a deploy under "crds: upgrade". A preview comes first, so
// that bad rules or a chart that fails to render stop it before any write.
func (w *Wrapper) deployWithCRDs(ctx context.Context, line args.Line) error {
	if line.IsOffline() {
		return w.deploy(ctx, w.Helm, line)
	}
	// Helm reads all its flags before it prints its help, so this finds a mistyped --dry-run.
	if _, err := w.Helm.Output(ctx, line.Without(args.RendererFlags...).WithOn("help"), nil); err != nil {
		return err
	}
	if line.Command() == "install" && line.ReleaseName() != "" {
		state, err := w.readState(ctx, line)
		if err != nil {
			return err
		}
		if nameIsTaken(state, line) {
			return w.deployWithoutCRDs(ctx, w.Helm, line)
		}
	}
	p, err := w.Preview(ctx, line, PreviewOptions{})
	isPending := err == nil && p.Exists() && !p.IsUpgradable()
	if isPending || errors.Is(err, helm.ErrNoRelease) {
		return w.deployWithoutCRDs(ctx, w.Helm, line) // Helm refuses, in its own words
	}
	if err != nil {
		return err
	}
	line = p.line.Without("dependency-update") // the chart whose CRDs these are
	if line.IsDryRun() {
		coming, err := w.rehearse(ctx, line).unserved(ctx, p.Next.CRDs)
		if err != nil {
			return err
		}
		return w.withAPIs(ctx, line, coming, func(h *helm.Helm, line args.Line) error { return w.deployWithoutCRDs(ctx, h, line) })
	}
	if err := w.applyCRDs(ctx, line, p); err != nil {
		return err
	}
	return w.deployWithoutCRDs(ctx, w.Helm, line)
}

// nameIsTaken reports whether Helm will refuse an install.
func nameIsTaken(state helm.State, install args.Line) bool {
	isReplaceable := !state.Exists() || state.Last.Status == "failed"
	return state.Last.Revision > 0 && (!isReplaceable || !install.IsOn("replace"))
}

// deployWithoutCRDs keeps Helm 4's install from applying crds/ over the stamped ones.
func (w *Wrapper) deployWithoutCRDs(ctx context.Context, h *helm.Helm, line args.Line) error {
	return w.deploy(ctx, h, line.WithOn("skip-crds"))
}

func (w *Wrapper) applyCRDs(ctx context.Context, line args.Line, p Preview) error {
	if len(p.Next.CRDs) == 0 {
		return nil
	}
	deploy, err := w.Describe(ctx, line, p)
	if err != nil {
		return err
	}
	plan, err := w.Cluster.ApplyCRDs(ctx, deploy)
	if err != nil {
		return err
	}
	if len(plan.Missing) > 0 {
		_, _ = fmt.Fprintf(w.Streams.Err, "helm-stamp: created the CRDs %s\n", strings.Join(plan.Missing, ", "))
	}
	if len(plan.Differing) > 0 {
		_, _ = fmt.Fprintf(w.Streams.Err, "helm-stamp: upgraded the CRDs %s\n", strings.Join(plan.Differing, ", "))
	}
	return nil
}
