package wrapper

import (
	"context"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// dialect is all that differs between Helm 3 and Helm 4.
type dialect interface {
	// connected makes "helm template" use the cluster.
	connected(template args.Line) args.Line
	// findRenderer returns the program that --post-renderer names in line.
	findRenderer(ctx context.Context, line args.Line) (helm.Filter, error)
	// withRelay names the relay as the post-renderer.
	withRelay(ctx context.Context, h *helm.Helm, line args.Line) (*helm.Helm, args.Line, error)
	// aroundDeploy returns edit, with what this Helm needs before and after it in a deploy.
	aroundDeploy(edit filter, line args.Line, plain *plainRender) filter
	// aroundTemplate is the same for the user's post-renderer in "helm template".
	aroundTemplate(edit filter, line args.Line) filter
	// throughRenderer renders line, and passes the result through the user's post-renderer as a deploy would.
	throughRenderer(ctx context.Context, h *helm.Helm, line args.Line, render renderFunc) (helm.Render, error)
	// interceptDryRun is a dry run that works although the cluster refuses a rendered object.
	interceptDryRun(ctx context.Context, r *rehearsal, h *helm.Helm, line args.Line) (dryRunResult, error)
	// stampAsDeploy stamps the parts of a render that a deploy would.
	stampAsDeploy(renderer *postrender.Renderer, r helm.Render, line args.Line) (helm.Render, error)
}

// renderFunc is a way to get a render from helm.
type renderFunc func(ctx context.Context, h *helm.Helm, line args.Line) (helm.Render, error)
