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
	get        func() (helm.Render, error)
	rehearsal  *rehearsal
	fetchChart func()
	// mustWait is true while Helm may still be changing the chart's charts/ folder.
	mustWait bool
	cancel   context.CancelFunc
	early    func() (helm.Render, error)
}

// newPlainRender starts nothing yet. The result must be stopped.
func (w *Wrapper) newPlainRender(ctx context.Context, h *helm.Helm, line args.Line) *plainRender {
	ctx, cancel := context.WithCancel(ctx)
	r := w.rehearse(ctx, line.Without("dependency-update"))
	p := &plainRender{rehearsal: r, mustWait: line.IsOn("dependency-update"), cancel: cancel}
	p.fetchChart = sync.OnceFunc(func() {
		if local, err := w.pull(ctx, r.line); err == nil { // else Helm's own render says what is wrong
			r.line = local
		}
	})
	p.get = sync.OnceValues(func() (helm.Render, error) {
		p.fetchChart()
		return r.renderPlain(ctx, h)
	})
	return p
}

// mayHold searches the chart and the values.
func (p *plainRender) mayHold(found test) bool {
	p.fetchChart()
	return p.rehearsal.mayHold(found)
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

func (r *rehearsal) renderPlain(ctx context.Context, h *helm.Helm) (helm.Render, error) {
	if !r.line.IsDryRun() {
		return r.renderAsIfServed(ctx, nil, r.render)
	}
	// A dry run creates no CRDs, and has rules of its own for using the cluster.
	return r.dryRun(ctx, h, r.line, func(ctx context.Context) (helm.Render, error) { return r.render(ctx, h, r.line) })
}
