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
	var sources helm4fix.Sources
	someAreUnread := sync.OnceValue(func() bool {
		return plain.mayHold(func(name string, text []byte) bool {
			sources.Add(name, text)
			return false
		})
	})
	plain.startIf(func() bool { return someAreUnread() || sources.SuggestsDamage() })
	restore := func(_ context.Context, manifests []byte) ([]byte, error) {
		if someAreUnread() || helm4fix.MayBeDamaged(manifests) || sources.MayHideDamage(manifests) {
			return restored(manifests, plain.get)
		}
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

// stampAsDeploy stamps manifest and hooks as one stream, and then parts them as Helm does.
func (helm4) stampAsDeploy(renderer *postrender.Renderer, r helm.Render, _ args.Line) (helm.Render, error) {
	stamped, err := applyRules(renderer, slices.Concat(r.Manifest, r.Hooks))
	if err != nil {
		return r, err
	}
	r.Manifest, r.Hooks, err = partHooks(stamped, func(hook []byte) []byte { return hook })
	return r, err
}
