package wrapper

import (
	"bytes"
	"cmp"
	"context"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/cluster/overlay"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// PreviewOptions say how a preview is made.
type PreviewOptions struct {
	// Exact asks "helm upgrade --dry-run" from the start. Otherwise the much
	// faster "helm template" is used wherever it gives the same.
	Exact bool
	// APIVersions count as served by the cluster.
	APIVersions []string
	// OnState, if set, is called as soon as the release has been read, while Helm still renders.
	OnState func(helm.State)
}

// Preview is a release as it is and as an upgrade would leave it.
type Preview struct {
	helm.State
	// Next is stamped as a deploy would stamp it.
	Next helm.Render
	// CreatesCRDs is true if the deploy writes Next.CRDs before anything else.
	CreatesCRDs bool
	// lateCRDs gets the CRDs of a render that has left them out.
	lateCRDs func(context.Context) ([]byte, error)
	// line has the chart that was rendered, and values that can be read again.
	line args.Line
}

// Preview renders the install or upgrade in line. An install with --dry-run=client leaves the cluster alone.
func (w *Wrapper) Preview(ctx context.Context, line args.Line, options PreviewOptions) (Preview, error) {
	line, err := w.Spool(ctx, line)
	if err != nil {
		return Preview{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	r := w.rehearse(ctx, line)
	r.exact = options.Exact
	state := task.Start(func() (helm.State, error) {
		state, err := r.state()
		if err == nil && options.OnState != nil {
			options.OnState(state)
		}
		return state, err
	})
	defer func() {
		cancel()
		_, _ = state()
	}()

	r.line, err = w.pull(ctx, line)
	if err != nil {
		return Preview{}, err
	}
	rendered, renderErr := r.renderAsIfServed(ctx, overlay.Named(options.APIVersions), r.renderThroughUser)
	p := Preview{CreatesCRDs: r.createsCRDs(), line: r.line, lateCRDs: r.lateCRDs}
	p.State, err = state()
	if err := cmp.Or(err, renderErr); err != nil {
		return Preview{}, err
	}
	p.Next, err = w.stampPreview(rendered, line)
	if err == nil && line.IsOn("include-crds") {
		p.Next.CRDs, err = p.CRDs(ctx)
		p.lateCRDs = nil
	}
	return p, err
}

// CRDs returns crds/ of the chart and of the subcharts that are on. Next has them
// too if the deploy writes them or asks for them. Otherwise they may cost a render.
func (p Preview) CRDs(ctx context.Context) ([]byte, error) {
	if p.lateCRDs != nil {
		return p.lateCRDs(ctx)
	}
	return p.Next.CRDs, nil
}

// renderThroughUser is a [renderFunc] that includes the user's post-renderer.
func (r *rehearsal) renderThroughUser(ctx context.Context, h *helm.Helm, line args.Line) (helm.Render, error) {
	if !hasUserRenderer(line) {
		return r.render(ctx, h, line)
	}
	return r.dialect.throughRenderer(ctx, h, line, r.render)
}

func (w *Wrapper) stampPreview(r helm.Render, line args.Line) (helm.Render, error) {
	renderer := w.Renderer
	if renderer.IsEmpty() {
		return r, nil
	}
	if w.UpgradesCRDs && len(r.CRDs) > 0 {
		stamped, forTheRest, err := renderer.RunCRDs(bytes.NewBuffer(r.CRDs))
		if err != nil {
			return r, err
		}
		r.CRDs = stamped.Bytes()
		renderer = forTheRest
	}
	return w.dialect.stampAsDeploy(renderer, r, line)
}

// Describe returns the deploy in line, which p previews, as the cluster package takes it.
func (w *Wrapper) Describe(ctx context.Context, line args.Line, p Preview) (cluster.Deploy, error) {
	major, err := w.Helm.Major(ctx)
	d := cluster.Deploy{
		Release:             line.ReleaseName(),
		Namespace:           w.Namespace,
		HelmMajor:           major,
		Install:             !p.Exists(),
		ServerSide:          line.Value("server-side"),
		LastApplyMethod:     p.Last.ApplyMethod,
		BaselineApplyMethod: p.Baseline().ApplyMethod,
		UpgradeCRDs:         w.UpgradesCRDs,
		TakeOwnership:       line.IsOn("take-ownership"),
		ForceReplace:        line.IsOn("force") || line.IsOn("force-replace"),
		ForceConflicts:      line.IsOn("force-conflicts"),
		SkipSchema:          line.IsOn("disable-openapi-validation"),
		Baseline:            p.Baseline().Manifest,
		Manifest:            p.Next.Manifest,
	}
	if !line.IsOn("no-hooks") {
		d.Hooks = p.Next.Hooks
	}
	if p.CreatesCRDs {
		d.CRDs = p.Next.CRDs
	}
	return d, err
}
