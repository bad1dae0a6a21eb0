package wrapper

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/helm/plugin"
	"github.com/helm-stamp/helm-stamp/internal/helm4fix"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// helm4 takes only a plugin as its post-renderer. It re-encodes the stream
// before and after, and changes some values both times. A render with no
// post-renderer shows what the values were.
type helm4 struct{ *Wrapper }

func (helm4) connected(template args.Line) args.Line { return template.With("dry-run", "server") }

func (d helm4) findRenderer(ctx context.Context, line args.Line) (helm.Filter, error) {
	dirs, err := plugin.Dirs(ctx, d.Helm)
	if err != nil {
		return helm.Filter{}, err
	}
	program, err := plugin.FindRenderer(dirs, line.Value("post-renderer"), d.Helm.Env)
	program.Args = append(program.Args, line.Values("post-renderer-args")...)
	program.RefusesEmpty = true // our lone separator would get past Helm's own check, and delete the release's objects
	return program, err
}

// withRelay gives helm a private plugin folder, which also links to the user's plugins.
func (d helm4) withRelay(ctx context.Context, h *helm.Helm, line args.Line) (*helm.Helm, args.Line, error) {
	installed, err := plugin.Dirs(ctx, h)
	if err != nil {
		return nil, nil, err
	}
	dir, err := d.tempDir()
	if err != nil {
		return nil, nil, err
	}
	name := "stamp-relay-" + filepath.Base(dir)
	if err := plugin.RegisterRenderer(dir, name, h.Self, RelayCommand); err != nil {
		return nil, nil, err
	}
	if err := plugin.LinkAll(plugin.List(installed), dir); err != nil {
		return nil, nil, err
	}
	h, err = h.WithPlugins(ctx, dir)
	return h, line.With("post-renderer", name), err
}

// aroundDeploy renders again only if the stream, the chart or the values leave room for a changed value.
func (helm4) aroundDeploy(edit filter, _ args.Line, plain *plainRender) filter {
	readSources := sync.OnceValues(func() (sources *helm4fix.Sources, complete bool) {
		sources = new(helm4fix.Sources)
		return sources, plain.visitSources(sources.Add)
	})
	plain.startIf(func() bool {
		sources, complete := readSources()
		return !complete || sources.SuggestsDamage(plain.lastDeploy)
	})
	restore := func(_ context.Context, manifests []byte) ([]byte, error) {
		sources, complete := readSources()
		if !complete || helm4fix.MayBeDamaged(manifests) || sources.MayHideDamage(manifests) {
			return restored(manifests, plain.get)
		}
		plain.cancel() // one that was started on a wrong guess
		return manifests, nil
	}
	return filter(restore).then(edit).then(protect)
}

func (d helm4) aroundTemplate(edit filter, line args.Line) filter {
	return repairing(edit, d.Helm, line.Without("no-hooks", "skip-tests"), func(ctx context.Context, h *helm.Helm, line args.Line) (helm.Render, error) {
		return d.templateToDir(ctx, h, line, nil)
	})
}

// repairing always renders again, before edit.
func repairing(edit filter, h *helm.Helm, line args.Line, render renderFunc) filter {
	restore := func(ctx context.Context, manifests []byte) ([]byte, error) {
		return restored(manifests, func() (helm.Render, error) { return render(ctx, h, line) })
	}
	return filter(restore).then(edit).then(protect)
}

func restored(manifests []byte, renderPlain func() (helm.Render, error)) ([]byte, error) {
	plain, err := renderPlain()
	if err != nil {
		return nil, fmt.Errorf("rendering once more to see which values Helm 4 changed: %w", err)
	}
	return helm4fix.Restore(manifests, slices.Concat(plain.Manifest, plain.Hooks))
}

func protect(_ context.Context, manifests []byte) ([]byte, error) { return helm4fix.Protect(manifests) }

func (d helm4) throughRenderer(ctx context.Context, h *helm.Helm, line args.Line, render renderFunc) (helm.Render, error) {
	if d.Renderer.IsEmpty() { // the deploy is then plain Helm's, with its changes
		return render(ctx, h, line)
	}
	userRenderer, err := d.userRenderer(ctx, line)
	if err != nil {
		return helm.Render{}, err
	}
	line = line.Without(args.RendererFlags...)
	var r helm.Render
	err = d.relay(ctx, h, line, repairing(userRenderer, h, line, render), func(h *helm.Helm, line args.Line) (err error) {
		r, err = render(ctx, h, line)
		return err
	})
	return r, err
}

// interceptDryRun restores the stream with a template, and then does to it what Helm would.
func (d helm4) interceptDryRun(ctx context.Context, r *rehearsal, h *helm.Helm, line args.Line) (dryRunResult, error) {
	stream, result, err := d.takeStream(ctx, h, line)
	if err != nil {
		return result, err
	}
	stream, err = restored(stream, func() (helm.Render, error) { return r.templateLike(ctx, h, line, result) })
	if err != nil {
		return result, err
	}
	if hasUserRenderer(line) { // which takeStream has stood in for
		userRenderer, err := d.userRenderer(ctx, r.line)
		if err == nil {
			stream, err = userRenderer(ctx, stream)
		}
		if err != nil {
			return result, err
		}
	}
	stream, err = withSourceComments(stream)
	if err != nil {
		return result, err
	}
	result.Manifest, result.Hooks, err = partHooks(stream, unchanged)
	return result, err
}

// withSourceComments turns each filename annotation into a "# Source:" line.
func withSourceComments(stream []byte) ([]byte, error) {
	docs, _, err := manifest.Split(stream)
	if err != nil {
		return nil, err
	}
	err = manifest.Each(docs, func(i int) error {
		parsed, err := docs[i].Parse()
		if err != nil || len(parsed.Objects) == 0 {
			return err
		}
		root := manifest.Object{Node: parsed.Root()}
		source := root.Annotation(manifest.FilenameAnnotation)
		root.DropAnnotations(manifest.FilenameAnnotation)
		docs[i] = manifest.Encode(root.Node, source)
		return nil
	})
	return manifest.Join(docs), err
}

func unchanged(text []byte) []byte { return text }

// stampAsDeploy stamps manifest and hooks as one stream, and then parts them as Helm does.
func (helm4) stampAsDeploy(renderer *postrender.Renderer, r helm.Render, _ args.Line) (helm.Render, error) {
	stamped, err := applyRules(renderer, slices.Concat(r.Manifest, r.Hooks))
	if err != nil {
		return r, err
	}
	r.Manifest, r.Hooks, err = partHooks(stamped, unchanged)
	return r, err
}
