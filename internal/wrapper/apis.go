package wrapper

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/cluster/overlay"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// An install creates crds/ before it renders, so a chart finds their APIs in
// .Capabilities. No dry run of Helm's does, and --api-versions counts only
// without a cluster. This file renders as if such APIs were there.

// renderAsIfServed renders with the promised APIs, and those of the CRDs that the deploy creates first.
//
// Only a render shows which subcharts are on, and so which CRDs those are. But the
// chart may not render without them. So it guesses, renders, and corrects the guess.
func (r *rehearsal) renderAsIfServed(ctx context.Context, promised []overlay.API, render renderFunc) (helm.Render, error) {
	renderWith := func(coming []overlay.API) (helm.Render, error) {
		return r.renderWithAPIs(ctx, slices.Concat(promised, coming), render)
	}
	var assumed []overlay.API
	rendered, err := renderWith(assumed)
	if !r.createsCRDs() {
		return rendered, err
	}
	if err != nil {
		assumed = r.everyUnservedAPI(ctx)
	}
	if len(assumed) > 0 {
		rendered, err = renderWith(assumed)
	}
	if err != nil {
		return rendered, err
	}
	coming, err := r.unserved(ctx, rendered.CRDs)
	if err != nil || len(coming) == len(assumed) { // coming is all of assumed, or a part of it
		return rendered, err
	}
	return renderWith(coming)
}

// everyUnservedAPI is the widest guess. It is empty if it fails, which leaves the render's own error to be told.
func (r *rehearsal) everyUnservedAPI(ctx context.Context) []overlay.API {
	crds, _ := r.allCRDs(ctx)
	apis, _ := r.unserved(ctx, crds)
	return apis
}

func (r *rehearsal) renderWithAPIs(ctx context.Context, apis []overlay.API, render renderFunc) (rendered helm.Render, err error) {
	if r.line.IsOffline() {
		line := r.line
		for _, api := range apis {
			line = line.With("api-versions", api.GroupVersion).With("api-versions", api.GroupVersion+"/"+api.Kind)
		}
		return render(ctx, r.Helm, line)
	}
	err = r.withAPIs(ctx, r.line, apis, func(h *helm.Helm, line args.Line) (err error) {
		rendered, err = render(ctx, h, line)
		return err
	})
	return rendered, err
}

// createsCRDs reports whether the deploy writes crds/ before it renders.
func (r *rehearsal) createsCRDs() bool {
	if r.line.IsOn("skip-crds") {
		return false
	}
	state, err := r.state()
	return err == nil && (r.UpgradesCRDs || !state.Exists())
}

// unserved returns the APIs that crds define and the cluster lacks.
func (r *rehearsal) unserved(ctx context.Context, crds []byte) ([]overlay.API, error) {
	if len(crds) == 0 {
		return nil, nil
	}
	defined, err := overlay.Defined(crds)
	if err != nil || r.line.IsOffline() {
		return defined, err
	}
	return overlay.Unserved(ctx, r.Cluster, defined)
}

// allCRDs returns crds/ of the chart and of all its subcharts, on or off.
func (r *rehearsal) allCRDs(ctx context.Context) ([]byte, error) {
	show := args.New("show", "crds", r.line.Chart()).Plus(r.line.Only(args.ChartFlags...)).Plus(r.line.Global())
	out, err := r.Helm.Output(ctx, show, nil)
	return separated(out), err
}

// separated puts back the separators that Helm 3 leaves out between files: a
// document ends where one of its top-level keys comes again.
func separated(files []byte) []byte {
	var stream []byte
	seen := map[string]bool{}
	for line := range bytes.Lines(files) {
		key, _, _ := strings.Cut(string(line), ":")
		if seen[key] {
			stream = append(stream, "---\n"...)
		}
		if seen[key] || strings.HasPrefix(key, "---") {
			clear(seen)
		}
		if slices.Contains([]string{"apiVersion", "kind", "metadata", "spec"}, key) {
			seen[key] = true
		}
		stream = append(stream, line...)
	}
	return helm.Terminated(stream)
}

// withAPIs calls run with a helm and a command line that find apis in the cluster.
// They can read the cluster and not write to it.
func (w *Wrapper) withAPIs(ctx context.Context, line args.Line, apis []overlay.API, run func(*helm.Helm, args.Line) error) error {
	if len(apis) == 0 {
		return run(w.Helm, line)
	}
	dir, err := w.tempDir()
	if err != nil {
		return err
	}
	seen, _ := w.Helm.AsSeen(ctx, line) // a script may have the last word on the context
	contextName := cmp.Or(seen.Value("kube-context"), "overlay")
	server, err := overlay.Start(w.Cluster, apis, dir, contextName)
	if err != nil {
		return err
	}
	defer server.Close()
	// Helm 3 would leave a cache for each new address in the user's home.
	h := w.Helm.WithEnv("KUBECACHEDIR", dir).WithEnv("HELM_KUBEAPISERVER", "")
	line = line.Without("kubeconfig", "kube-context", "kube-apiserver", "namespace")
	line = line.With("kubeconfig", server.Kubeconfig).With("kube-context", contextName).With("namespace", w.Namespace)
	return run(h, line)
}
