package helm

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// IsChartifyPass reports whether args are helmfile's first pass over a chart
// that it patches. The chart made from that pass is stamped, so this one is not.
func IsChartifyPass(args Args) bool {
	dir := args.Value("output-dir")
	return strings.Contains(dir, "chartify") && filepath.Base(dir) == "helmx.1.rendered"
}

// Template runs "helm template" and returns all that it prints, stamped. It does
// --show-only and --output-dir itself, so that the rules see the whole render.
func (w *Wrapper) Template(ctx context.Context, args Args) ([]byte, error) {
	output, err := w.template(ctx, args.Without("show-only", "output-dir"))
	if err != nil {
		return nil, err
	}
	patterns, dir := args.Values("show-only"), args.Value("output-dir")
	if len(patterns) == 0 && dir == "" {
		return w.stamp(output)
	}
	rendered, err := withSources(output)
	if err != nil {
		return nil, err
	}
	if output, err = w.stamp(manifest.Join(rendered)); err != nil {
		return nil, err
	}
	docs, _, err := manifest.Split(output)
	if err == nil && len(patterns) > 0 {
		docs, err = showOnly(docs, rendered, patterns)
	}
	if err != nil {
		return nil, err
	}
	if dir != "" {
		return writeFiles(docs, dir, args)
	}
	return manifest.Join(docs), nil
}

// template returns helm's output after the user's post-renderer, if there is one.
func (w *Wrapper) template(ctx context.Context, args Args) (output []byte, err error) {
	capture := func(h *Helm, args Args) (err error) {
		output, err = h.Capture(ctx, args, w.streams)
		output = w.cutProgress(output)
		return err
	}
	if args.Value("post-renderer") == "" {
		err = capture(w.Helm, args)
		return output, err
	}
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	theirs, err := w.userRenderer(ctx, args)
	if err != nil {
		return nil, err
	}
	if args = args.Without(rendererFlags...); w.major >= 4 {
		if args, err = w.spool(ctx, args); err != nil {
			return nil, err
		}
		theirs = w.repairing(theirs, args.Without("no-hooks", "skip-tests"), func(ctx context.Context, h *Helm, args Args) (render, error) {
			return w.toDir(ctx, h, args, nil)
		})
	}
	err = w.relay(ctx, args, theirs, capture)
	return output, err
}

// cutProgress moves what Helm says while it fetches charts to stderr.
func (w *Wrapper) cutProgress(output []byte) []byte {
	end := bytes.Index(output, []byte("\n---\n")) + 1
	if bytes.HasPrefix(output, []byte("---")) {
		return output
	} else if end == 0 {
		end = len(output)
	}
	if progress := bytes.TrimSpace(output[:end]); len(progress) > 0 {
		_, _ = fmt.Fprintf(w.streams.Err, "%s\n", progress)
	}
	return output[end:]
}
