package wrapper

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// dryRunResult is the release that a dry run would have stored. It has no CRDs.
type dryRunResult struct {
	helm.Render
	// values are the user's, after any reuse. defaults are the chart's, which --reuse-values replaces.
	values, defaults json.RawMessage
}

// renderExactly is a [renderFunc] that asks Helm's own dry run.
func (r *rehearsal) renderExactly(ctx context.Context, h *helm.Helm, line args.Line) (helm.Render, error) {
	result, err := dryRun(ctx, h, line)
	if errors.Is(err, helm.ErrUnresolvable) {
		// The cluster refuses an object that the rules have yet to edit, or whose CRD is still to come.
		result, err = r.dialect.interceptDryRun(ctx, r, h, line)
	}
	if err != nil {
		return helm.Render{}, err
	}
	if r.createsCRDs() {
		result.CRDs, err = r.crdsOf(ctx, h, line, result)
		return result.Render, err
	}
	r.lateCRDs = func(ctx context.Context) ([]byte, error) { return r.crdsOf(ctx, r.Helm, r.line, result) }
	return result.Render, nil
}

// crdsOf returns crds/ of the chart, and of the subcharts that were on in a dry run.
func (r *rehearsal) crdsOf(ctx context.Context, h *helm.Helm, line args.Line, result dryRunResult) ([]byte, error) {
	if !r.mayHaveCRDs() {
		return nil, nil
	}
	template, err := r.templateLike(ctx, h, line, result)
	if err != nil && !r.createsCRDs() { // they are only to be named, so too many are better than an error
		return r.allCRDs(ctx)
	}
	return template.CRDs, err
}

// templateLike renders a template with the values of a dry run. Only its revision differs.
func (r *rehearsal) templateLike(ctx context.Context, h *helm.Helm, line args.Line, result dryRunResult) (helm.Render, error) {
	files := []json.RawMessage{result.values}
	if line.IsOn("reuse-values") {
		files = []json.RawMessage{result.defaults, result.values}
	}
	line = line.Without(slices.Concat(args.SetFlags, args.RendererFlags, []string{"values", "dependency-update"})...)
	for _, stored := range files {
		values, err := helm.ValuesFile(stored)
		if err != nil {
			return helm.Render{}, err
		}
		path, err := r.save(values)
		if err != nil {
			return helm.Render{}, err
		}
		line = line.WithValues(path)
	}
	if readsRelease(line) {
		line = line.WithOn("is-upgrade")
	}
	return r.asTemplate(ctx, h, line, nil)
}

// takeStream runs a dry run whose post-renderer keeps the stream and gives Helm none to resolve.
func (w *Wrapper) takeStream(ctx context.Context, h *helm.Helm, line args.Line) (stream []byte, result dryRunResult, err error) {
	take := func(_ context.Context, manifests []byte) ([]byte, error) {
		stream = manifests
		return []byte("---\n"), nil
	}
	err = w.relay(ctx, h, line.Without(args.RendererFlags...), take, func(h *helm.Helm, line args.Line) (err error) {
		result, err = dryRun(ctx, h, line)
		return err
	})
	return stream, result, err
}

// notForDryRun are the flags that would spoil its output, that only a template
// has, or that change nothing in a render and that not every Helm knows.
var notForDryRun = []string{
	"dry-run", "output", "hide-secret",
	"api-versions", "kube-version", "include-crds",
	"server-side", "force", "force-replace", "force-conflicts",
}

func dryRun(ctx context.Context, h *helm.Helm, line args.Line) (dryRunResult, error) {
	mode := "server"
	if line.IsOffline() {
		mode = "client"
	}
	dry := line.Without(notForDryRun...).With("dry-run", mode).With("output", "json").WithOn("disable-openapi-validation")
	out, err := h.Output(ctx, dry, nil)
	if err != nil {
		return dryRunResult{}, err
	}
	result, err := parseDryRun(out)
	if err != nil {
		return dryRunResult{}, fmt.Errorf("reading the output of helm %s --dry-run: %w", line.Command(), err)
	}
	return result, nil
}

func parseDryRun(out []byte) (dryRunResult, error) {
	if !bytes.HasPrefix(out, []byte("{")) { // Helm has reported a download first
		out = out[bytes.Index(out, []byte("\n{"))+1:]
	}
	var release struct {
		helm.RenderRecord
		Config json.RawMessage
		Chart  struct{ Values json.RawMessage }
	}
	err := json.Unmarshal(out, &release)
	return dryRunResult{Render: release.Render(), values: release.Config, defaults: release.Chart.Values}, err
}
