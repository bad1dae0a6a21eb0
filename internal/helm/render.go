package helm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// render is what Helm makes of a chart. Each part is a stream that is empty or starts with a separator.
type render struct{ crds, manifest, hooks []byte }

func (r render) joined() []byte { return slices.Concat(r.crds, r.manifest, r.hooks) }

// renderer is a way to get a render from helm.
type renderer func(ctx context.Context, h *Helm, args Args) (render, error)

func (r *render) addHook(path, text string) {
	r.hooks = fmt.Appendf(r.hooks, "---\n%s%s\n%s\n", manifest.SourcePrefix, path, strings.TrimSuffix(text, "\n"))
}

// terminated lets a stream from a post-renderer stand next to another.
func terminated(stream []byte) []byte {
	if len(stream) > 0 && !bytes.HasPrefix(stream, []byte("---")) {
		stream = append([]byte("---\n"), stream...)
	}
	if len(stream) > 0 && !bytes.HasSuffix(stream, []byte("\n")) {
		stream = append(stream, '\n')
	}
	return stream
}

// sortRender sorts the output of "helm template" into its parts.
func sortRender(output []byte) (render, error) {
	docs, _, err := manifest.Split(output)
	var r render
	for _, doc := range docs {
		part := &r.manifest
		if manifest.IsCRDFile(doc.Source) {
			part = &r.crds
		} else if isHook(doc) {
			// Helm prints one more newline than it deploys, which a |+ scalar would keep.
			if part = &r.hooks; bytes.HasSuffix(doc.Text, []byte("\n\n")) {
				doc.Text = doc.Text[:len(doc.Text)-1]
			}
		}
		*part = append(append(*part, "---\n"...), doc.Text...)
	}
	return r, err
}

func isHook(doc manifest.Document) bool {
	if !bytes.Contains(doc.Text, []byte(manifest.HookAnnotation)) {
		return false
	}
	parsed, err := doc.Parse() // whoever reads the document next reports the error
	return err == nil && (&manifest.Object{Node: parsed.Root()}).IsHook()
}

// dryRun renders exactly what the install or upgrade in args would. The cluster may
// refuse objects that are not edited yet, or whose CRDs are still to come. The
// nearest template then stands in.
func (w *Wrapper) dryRun(ctx context.Context, h *Helm, args Args) (render, error) {
	dry := args.Without("dry-run", "output", "hide-secret", "api-versions", "kube-version", "include-crds").
		With("dry-run", dryRunMode(args)).With("output", "json").With("disable-openapi-validation", "true")
	out, err := h.Output(ctx, dry, nil)
	if err != nil && regexp.MustCompile(`(?i)no matches for kind|unable to (build kubernetes objects|continue with)`).MatchString(err.Error()) {
		return w.nearestTemplate(ctx, h, args)
	}
	if err != nil {
		return render{}, err
	}
	var release struct {
		Manifest string
		Hooks    []struct{ Path, Manifest string }
	}
	if start := bytes.Index(out, []byte("\n{")); start >= 0 && out[0] != '{' {
		out = out[start:] // Helm has reported a download first
	}
	if err := json.Unmarshal(out, &release); err != nil {
		return render{}, fmt.Errorf("reading the output of helm %s --dry-run: %w", args.Positional(0), err)
	}
	r := render{manifest: terminated([]byte(release.Manifest))}
	for _, hook := range release.Hooks {
		r.addHook(hook.Path, hook.Manifest)
	}
	return r, nil
}

// dryRunMode is "server", unless args ask to leave the cluster alone.
func dryRunMode(args Args) string {
	if mode := args.Value("dry-run"); args.IsOn("dry-run") && mode != "server" && mode != "none" {
		return "client"
	}
	return "server"
}

func (w *Wrapper) nearestTemplate(ctx context.Context, h *Helm, args Args) (render, error) {
	if args.Positional(0) != "upgrade" {
		return w.templateToDir(ctx, h, args, nil)
	}
	state, err := h.State(ctx, args)
	if err != nil {
		return render{}, err
	}
	return w.templateFor(ctx, h, args, state)
}

// templateFor renders an upgrade of a release in state, with the values that it would reuse.
func (w *Wrapper) templateFor(ctx context.Context, h *Helm, args Args, state State) (render, error) {
	if !state.Exists() {
		return w.templateToDir(ctx, h, args, nil)
	}
	var old io.Reader
	if reuseOf(args) != reuseNone {
		old = bytes.NewReader(state.values)
	}
	return w.templateToDir(ctx, h, args.With("is-upgrade", "true"), old)
}

var renderFlags = slices.Concat(GlobalFlags, SourceFlags, strings.Fields(
	`api-versions dependency-update enable-dns generate-name include-crds is-upgrade kube-version name-template skip-schema-validation`))

// templateToDir renders with the cluster's version, API versions and lookup.
// Writing to a folder makes Helm skip resolving each object, which takes most
// of its time and fails until the CRDs exist. oldValues go under those in args.
func (w *Wrapper) templateToDir(ctx context.Context, h *Helm, args Args, oldValues io.Reader) (render, error) {
	call := NewArgs(append([]string{"template"}, args.Values("")[1:]...)...)
	if oldValues != nil {
		call = call.With("values", "-")
	}
	call = call.Plus(args.Only(renderFlags...))
	if dryRunMode(args) == "server" {
		call = w.connected(call).With("disable-openapi-validation", "true")
	}
	return w.toDir(ctx, h, call, oldValues)
}

// toDir runs a template command. Unlike stdout, files keep the white space at the end of the manifest.
func (w *Wrapper) toDir(ctx context.Context, h *Helm, template Args, stdin io.Reader) (render, error) {
	dir, err := w.tempDir()
	if err != nil {
		return render{}, err
	}
	if _, err := h.Output(ctx, template.With("output-dir", dir), stdin); err != nil {
		return render{}, err
	}
	var output []byte
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		output = append(output, text...)
		return err
	})
	r, sortErr := sortRender(output)
	return r, cmp.Or(err, sortErr)
}

// connected makes "helm template" use the cluster.
func (w *Wrapper) connected(args Args) Args {
	if w.major < 4 {
		args = args.With("validate", "true")
	}
	return args.With("dry-run", "server")
}

// withUserRenderer renders args through the user's own post-renderer, as a deploy would.
func (w *Wrapper) withUserRenderer(ctx context.Context, args Args, via renderer) (render, error) {
	if args.Value("post-renderer") == "" || w.major >= 4 && w.stamper.IsEmpty() {
		return via(ctx, w.Helm, args)
	}
	theirs, err := w.userRenderer(ctx, args)
	if err != nil {
		return render{}, err
	}
	args = args.Without(rendererFlags...)
	var r render
	if w.major >= 4 {
		err = w.relay(ctx, args, w.repairing(theirs, args, via), func(h *Helm, args Args) (err error) {
			r, err = via(ctx, h, args)
			return err
		})
		return r, err
	}
	if r, err = via(ctx, w.Helm, args); err != nil {
		return r, err
	}
	r.manifest, err = theirs(ctx, r.manifest)
	return r, err
}
