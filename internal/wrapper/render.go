package wrapper

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// templateFlags are those of an install or upgrade that decide what a template renders.
var templateFlags = slices.Concat(args.GlobalFlags, args.SourceFlags, []string{
	"api-versions", "dependency-update", "enable-dns", "generate-name", "is-upgrade", "kube-version",
	"name-template", "skip-schema-validation",
})

// asTemplate renders an install or upgrade with "helm template", and with the
// cluster's version, API versions and lookup. oldValues, if any, go under those in line.
func (w *Wrapper) asTemplate(ctx context.Context, h *helm.Helm, line args.Line, oldValues io.Reader) (helm.Render, error) {
	template := line.As("template").WithOn("include-crds")
	if oldValues != nil {
		template = template.WithValues("-")
	}
	template = template.Plus(line.Only(templateFlags...))
	if !line.IsOffline() {
		template = w.dialect.connected(template).WithOn("disable-openapi-validation")
	}
	return w.templateToDir(ctx, h, template, oldValues)
}

// templateToDir runs a template command. Writing to a folder makes Helm skip
// resolving each object, which takes most of its time and fails until the CRDs
// exist. Unlike stdout, files also keep the white space at the end of the manifest.
func (w *Wrapper) templateToDir(ctx context.Context, h *helm.Helm, template args.Line, stdin io.Reader) (helm.Render, error) {
	dir, err := w.tempDir()
	if err != nil {
		return helm.Render{}, err
	}
	if _, err := h.Output(ctx, template.Without("release-name").With("output-dir", dir), stdin); err != nil {
		return helm.Render{}, err
	}
	return readRender(os.DirFS(dir))
}

func readRender(dir fs.FS) (helm.Render, error) {
	var crds, templates [][]byte
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(dir, name)
		if manifest.IsCRDFile(name) {
			crds = append(crds, text)
		} else {
			templates = append(templates, text)
		}
		return err
	})
	if err != nil {
		return helm.Render{}, err
	}
	r := helm.Render{CRDs: slices.Concat(crds...)}
	r.Manifest, r.Hooks, err = partHooks(slices.Concat(templates...), withoutExtraNewline)
	return r, err
}

// withoutExtraNewline drops the newline that Helm prints after a hook and does
// not deploy. A |+ scalar would keep it.
func withoutExtraNewline(hook []byte) []byte {
	if bytes.HasSuffix(hook, []byte("\n\n")) {
		return hook[:len(hook)-1]
	}
	return hook
}

// partHooks sorts a stream into hooks, which pass through tidy, and all else.
func partHooks(stream []byte, tidy func(hook []byte) []byte) (others, hooks []byte, err error) {
	docs, _, err := manifest.Split(stream)
	others = make([]byte, 0, len(stream))
	for _, doc := range docs {
		if isHook(doc) {
			hooks = append(hooks, "---\n"...)
			hooks = append(hooks, tidy(doc.Text)...)
		} else {
			others = append(others, "---\n"...)
			others = append(others, doc.Text...)
		}
	}
	return others, hooks, err
}

func isHook(doc manifest.Document) bool {
	if !bytes.Contains(doc.Text, []byte(manifest.HookAnnotation)) {
		return false
	}
	parsed, err := doc.Parse() // whoever reads the document next reports the error
	return err == nil && (&manifest.Object{Node: parsed.Root()}).IsHook()
}
