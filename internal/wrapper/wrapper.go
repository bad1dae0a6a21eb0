// Package wrapper runs the user's helm with stamps: as a template, as a deploy,
// or as a preview of a deploy.
package wrapper

import (
	"context"
	"os"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// Options are what a [Wrapper] works with.
type Options struct {
	Helm     *helm.Helm
	Renderer *postrender.Renderer
	Streams  helm.Streams
	// Cluster is the one that Helm reaches. A template does not need it.
	Cluster *cluster.Client
	// Namespace is the release's.
	Namespace string
	// UpgradesCRDs is "crds: upgrade".
	UpgradesCRDs bool
}

// Wrapper runs one helm command with stamps. It must be closed.
type Wrapper struct {
	Options
	dialect dialect
	// private is a folder of this command's own, once one is needed.
	private string
}

// New returns a Wrapper.
func New(options Options) *Wrapper { return &Wrapper{Options: options} }

// Close removes the command's temporary files.
func (w *Wrapper) Close() {
	if w.private != "" {
		_ = os.RemoveAll(w.private)
	}
}

// prepare chooses Helm 3 or 4, and makes the private folder. A plain template needs neither.
func (w *Wrapper) prepare(ctx context.Context) error {
	if w.dialect != nil {
		return nil
	}
	major, err := w.Helm.Major(ctx)
	if err != nil {
		return err
	}
	w.dialect = helm4{w}
	if major == 3 {
		w.dialect = helm3{w}
	}
	w.private, err = os.MkdirTemp("", "helm-stamp-")
	return err
}

func (w *Wrapper) tempDir() (string, error) { return os.MkdirTemp(w.private, "") }

// filter is a post-renderer.
type filter func(ctx context.Context, manifests []byte) ([]byte, error)

// then returns a filter that runs f and then next.
func (f filter) then(next filter) filter {
	return func(ctx context.Context, manifests []byte) ([]byte, error) {
		manifests, err := f(ctx, manifests)
		if err != nil {
			return nil, err
		}
		return next(ctx, manifests)
	}
}

// stamp is the filter that applies the rules.
func (w *Wrapper) stamp(_ context.Context, manifests []byte) ([]byte, error) {
	return applyRules(w.Renderer, manifests)
}
