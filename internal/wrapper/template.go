package wrapper

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Template runs "helm template" and returns all that it prints, stamped. It does
// --show-only and --output-dir itself, so that the rules see the whole render.
func (w *Wrapper) Template(ctx context.Context, line args.Line) ([]byte, error) {
	output, err := w.captureTemplate(ctx, line.Without("show-only", "output-dir"))
	if err != nil {
		return nil, err
	}
	patterns, dir := line.Values("show-only"), line.Value("output-dir")
	if len(patterns) == 0 && dir == "" {
		return w.stamp(ctx, output)
	}
	rendered, err := withSources(output)
	if err != nil {
		return nil, err
	}
	stamped, err := w.stamp(ctx, manifest.Join(rendered))
	if err != nil {
		return nil, err
	}
	docs, _, err := manifest.Split(stamped)
	if err != nil {
		return nil, err
	}
	if len(patterns) > 0 {
		docs, err = showOnly(docs, slices.Concat(rendered, docs), patterns)
	}
	switch {
	case err != nil:
		return nil, err
	case dir != "":
		return writeFiles(docs, dir, line)
	}
	return manifest.Join(docs), nil
}

// captureTemplate returns helm's output after the user's post-renderer, if there is one.
func (w *Wrapper) captureTemplate(ctx context.Context, line args.Line) ([]byte, error) {
	if !hasUserRenderer(line) {
		return w.capture(ctx, w.Helm, line)
	}
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	userRenderer, err := w.userRenderer(ctx, line)
	if err != nil {
		return nil, err
	}
	line, err = w.spool(ctx, line.Without(args.RendererFlags...))
	if err != nil {
		return nil, err
	}
	var output []byte
	err = w.relay(ctx, w.Helm, line, w.dialect.aroundTemplate(userRenderer, line), func(h *helm.Helm, line args.Line) (err error) {
		output, err = w.capture(ctx, h, line)
		return err
	})
	return output, err
}

// capture moves what Helm says while it fetches charts to stderr.
func (w *Wrapper) capture(ctx context.Context, h *helm.Helm, line args.Line) ([]byte, error) {
	output, err := h.Capture(ctx, line, w.Streams)
	progress, manifests := cutProgress(output)
	if len(progress) > 0 {
		_, _ = fmt.Fprintf(w.Streams.Err, "%s\n", progress)
	}
	return manifests, err
}

// cutProgress cuts Helm's output at the first separator.
func cutProgress(output []byte) (progress, manifests []byte) {
	if bytes.HasPrefix(output, []byte("---")) {
		return nil, output
	}
	end := bytes.Index(output, []byte("\n---\n"))
	if end < 0 {
		return bytes.TrimSpace(output), nil
	}
	return bytes.TrimSpace(output[:end]), output[end+1:]
}
