package wrapper

import (
	"context"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// Deploy runs install or upgrade, so that the cluster gets plain Helm's result plus the stamps.
func (w *Wrapper) Deploy(ctx context.Context, line args.Line) error {
	line, err := w.Spool(ctx, line)
	if err != nil {
		return err
	}
	if w.UpgradesCRDs && !line.IsOn("skip-crds") {
		return w.deployWithCRDs(ctx, line)
	}
	return w.deploy(ctx, w.Helm, line)
}

func (w *Wrapper) deploy(ctx context.Context, h *helm.Helm, line args.Line) error {
	run := func(h *helm.Helm, line args.Line) error { return h.Deploy(ctx, line, w.Streams) }
	if w.Renderer.IsEmpty() {
		return run(h, line)
	}
	userRenderer, err := w.userRenderer(ctx, line)
	if err != nil {
		return err
	}
	line = line.Without(args.RendererFlags...)
	plain := w.newPlainRender(ctx, h, line)
	defer plain.stop()
	return w.relay(ctx, h, line, w.dialect.aroundDeploy(userRenderer.then(w.stamp), line, plain), run)
}
