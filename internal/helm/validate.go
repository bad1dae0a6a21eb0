package helm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Validate has Helm check objects against the cluster, as an upgrade does
// before it changes anything. They go into a chart of their own, so that the
// time does not depend on the objects that have not changed.
func (w *Wrapper) Validate(ctx context.Context, args Args, p Preview, objects []diffcompat.Object) error {
	coming, err := definedKinds(p.crds)
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for i, o := range objects {
		if group, _, _ := strings.Cut(o.APIVersion, "/"); !coming[group+"/"+o.Kind] {
			files[fmt.Sprintf("%06d.yaml", i)] = o.Text
		}
	}
	if len(files) == 0 {
		return nil
	}
	// As files, the objects stay text: Helm does not run them as templates.
	files["templates/all.yaml"] = []byte("{{range $name, $_ := .Files}}---\n{{$.Files.Get $name}}\n{{end}}")
	files["Chart.yaml"] = []byte("apiVersion: v2\nname: changed-objects\nversion: 0.1.0\n")
	dir, err := w.tempDir()
	if err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(dir, "templates"), 0o700); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			return err
		}
	}
	call := w.connected(NewArgs("template", args.ReleaseName(), dir)).Plus(args.Only(append([]string{"disable-openapi-validation", "take-ownership"}, GlobalFlags...)...))
	if p.Exists() {
		call = call.With("is-upgrade", "true")
	}
	if _, err := w.Helm.Output(ctx, call, nil); err != nil {
		return fmt.Errorf("validating the changed objects, which --disable-validation skips: %w", err)
	}
	return nil
}

// definedKinds returns the group/kind of each CRD.
func definedKinds(crds []byte) (map[string]bool, error) {
	objects, err := manifest.Objects(crds)
	kinds := map[string]bool{}
	for _, o := range objects {
		spec := yamledit.Get(o.Node, "spec")
		kinds[yamledit.Text(yamledit.Get(spec, "group"))+"/"+yamledit.Text(yamledit.Get(spec, "names", "kind"))] = true
	}
	return kinds, err
}
