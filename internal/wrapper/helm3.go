package wrapper

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// helm3 takes any program as its post-renderer and changes nothing on the way,
// but never gives it a hook. So hooks are checked instead: none may need an edit.
type helm3 struct{ *Wrapper }

func (helm3) connected(template args.Line) args.Line {
	return template.WithOn("validate").With("dry-run", "server")
}

func (d helm3) findRenderer(_ context.Context, line args.Line) (helm.Filter, error) {
	words := slices.DeleteFunc(line.Values("post-renderer-args"), func(word string) bool { return word == "" })
	return helm.Filter{Path: line.Value("post-renderer"), Args: words, Env: d.Helm.Env}, nil
}

func (helm3) withRelay(_ context.Context, h *helm.Helm, line args.Line) (*helm.Helm, args.Line, error) {
	return h, line.With("post-renderer", h.Self).With("post-renderer-args", RelayCommand), nil
}

func (d helm3) aroundDeploy(edit filter, line args.Line, plain *plainRender) filter {
	if line.IsOn("no-hooks") || !d.rulesReachHooks() {
		return edit
	}
	mayHaveHooks := sync.OnceValue(func() bool { return plain.rehearse().mayHold(mentioning(manifest.HookAnnotation)) })
	plain.startIf(mayHaveHooks)
	checkHooks := func(_ context.Context, manifests []byte) ([]byte, error) {
		if !mayHaveHooks() {
			return manifests, nil
		}
		return manifests, d.Renderer.CheckHooks(func() ([]byte, error) {
			r, err := plain.get()
			return r.Hooks, err
		})
	}
	return edit.then(checkHooks)
}

// rulesReachHooks reports whether the renderer would ask for the hooks.
func (d helm3) rulesReachHooks() bool {
	errAsked := errors.New("asked")
	err := d.Renderer.CheckHooks(func() ([]byte, error) { return nil, errAsked })
	return errors.Is(err, errAsked)
}

func (helm3) aroundTemplate(edit filter, _ args.Line) filter { return edit }

func (d helm3) throughRenderer(ctx context.Context, h *helm.Helm, line args.Line, render renderFunc) (helm.Render, error) {
	userRenderer, err := d.userRenderer(ctx, line)
	if err != nil {
		return helm.Render{}, err
	}
	r, err := render(ctx, h, line.Without(args.RendererFlags...))
	if err != nil {
		return helm.Render{}, err
	}
	r.Manifest, err = userRenderer(ctx, r.Manifest)
	return r, err
}

// interceptDryRun leaves the hooks to Helm, which resolves none in a dry run.
func (d helm3) interceptDryRun(ctx context.Context, _ *rehearsal, h *helm.Helm, line args.Line) (dryRunResult, error) {
	stream, result, err := d.takeStream(ctx, h, line)
	result.Manifest = helm.Terminated(stream)
	return result, err
}

func (helm3) stampAsDeploy(renderer *postrender.Renderer, r helm.Render, line args.Line) (helm.Render, error) {
	var err error
	r.Manifest, err = applyRules(renderer, r.Manifest)
	if err != nil || line.IsOn("no-hooks") {
		return r, err
	}
	return r, renderer.CheckHooks(func() ([]byte, error) { return r.Hooks, nil })
}
