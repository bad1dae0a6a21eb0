package wrapper

import (
	"context"
	"sync"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// plainRender is a deploy's second render, with no post-renderer. Helm stores
// nothing until its post-renderer has answered, so both see the same release.
type plainRender struct {
	// get renders, once.
	get func() (helm.Render, error)
	// rehearse downloads a remote chart, once.
	rehearse func() *rehearsal
	// mustWait is true while Helm may still be changing the chart's charts/ folder.
	mustWait bool
	cancel   context.CancelFunc
	early    func() (helm.Render, error)
}

// newPlainRender starts nothing yet. The result must be stopped.
func (w *Wrapper) newPlainRender(ctx context.Context, h *helm.Helm, line args.Line) *plainRender {
	ctx, cancel := context.WithCancel(ctx)
	p := &plainRender{mustWait: line.IsOn("dependency-update"), cancel: cancel}
	line = line.Without("dependency-update")
	p.rehearse = sync.OnceValue(func() *rehearsal {
		local, err := w.pull(ctx, line)
		if err != nil { // Helm's own render says what is wrong
			return w.rehearse(ctx, line)
		}
		return w.rehearse(ctx, local)
	})
	p.get = sync.OnceValues(func() (helm.Render, error) {
		r := p.rehearse()
		if line.IsDryRun() { // it creates no CRDs, and has rules of its own for using the cluster
			return r.renderExactly(ctx, h, r.line)
		}
		return r.renderAsIfServed(ctx, nil, r.render)
	})
	return p
}

// visitSources visits the chart's files and the values, and reports whether it could read them all.
func (p *plainRender) visitSources(visit func(name string, text []byte)) (complete bool) {
	return !p.rehearse().mayHold(func(name string, text []byte) bool {
		visit(name, text)
		return false
	})
}

// lastDeploy returns the manifest and hooks that are deployed now, if they can be read.
func (p *plainRender) lastDeploy() []byte {
	state, _ := p.rehearse().state()
	return state.Deployed.Joined()
}

// startIf renders beside Helm's own render, if isLikely says that it will be needed.
func (p *plainRender) startIf(isLikely func() bool) {
	if p.mustWait {
		return
	}
	p.early = task.Start(func() (helm.Render, error) {
		if !isLikely() {
			return helm.Render{}, nil
		}
		return p.get()
	})
}

func (p *plainRender) stop() {
	p.cancel()
	if p.early != nil {
		_, _ = p.early()
	}
}
