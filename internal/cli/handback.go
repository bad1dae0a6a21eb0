package cli

import (
	"bytes"
	"context"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/relayout"
)

// These answer the calls of helm that helm-diff makes during a handover.

func (*handover) readsRelease(args helm.Args) bool {
	return args.Positional(0) == "get" && (args.Positional(1) == "manifest" || args.Positional(1) == "hooks")
}

func (h *handover) withoutVolatile(stream []byte) ([]byte, error) {
	if !bytes.Contains(stream, []byte(manifest.VolatileAnnotation)) {
		return stream, nil
	}
	return manifest.EditStream(stream, func(o *manifest.Object) error {
		o.DropVolatile(o.VolatileKeys(), h.Stamped)
		return nil
	})
}

// showRelease answers helm-diff's "get manifest" and "get hooks".
func (p *process) showRelease(ctx context.Context, h *helm.Helm, args helm.Args, handed *handover) error {
	stream, err := h.Capture(ctx, args, p.Streams)
	if err == nil {
		stream, err = handed.withoutVolatile(stream)
	}
	if err != nil {
		return err
	}
	return p.print(ctx, stream)
}

// template answers helm-diff's "template". It compares text, so each object
// takes the layout that it has in the release.
func (h *handover) template(ctx context.Context, w *helm.Wrapper, template helm.Args) ([]byte, error) {
	args := template.AsUpgrade()
	if !h.Online {
		args = args.With("dry-run", "client")
	}
	preview, err := w.Preview(ctx, args, h.Exact)
	if err != nil {
		return nil, err
	}
	options := compare.Options{Namespace: preview.Namespace, Stamped: h.Stamped}
	if h.Validate {
		result, err := compare.Streams(preview.Deployed, preview.Next, options)
		if err == nil {
			err = w.Validate(ctx, args, preview, result.Pending())
		}
		if err != nil {
			return nil, err
		}
	}
	deployed, err := h.withoutVolatile(preview.Deployed)
	if err != nil {
		return nil, err
	}
	next, err := manifest.EditStream(preview.Next, func(o *manifest.Object) error {
		if o.DropVolatile(o.VolatileKeys(), h.Stamped); o.IsHook() && args.IsOn("no-hooks") {
			o.Node = nil
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return relayout.Next(deployed, next, relayout.Options{Namespace: options.Namespace, Stamped: options.Stamped})
}
