package wrapper

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// rehearsal is an install or upgrade that is rendered without being run.
type rehearsal struct {
	*Wrapper
	// line has values that can be read twice.
	line  args.Line
	reuse reuse
	// state reads the release, once.
	state func() (helm.State, error)
	// exact asks for Helm's own dry run, even where a template would give the same.
	exact bool
	// lateCRDs is set by a dry run, which does not show crds/, unless the deploy writes them.
	lateCRDs func(context.Context) ([]byte, error)
}

// rehearse reads nothing yet.
func (w *Wrapper) rehearse(ctx context.Context, line args.Line) *rehearsal {
	state := func() (helm.State, error) { return helm.State{}, nil }
	if readsRelease(line) {
		state = sync.OnceValues(func() (helm.State, error) { return w.readState(ctx, line) })
	}
	return &rehearsal{Wrapper: w, line: line, reuse: reuseOf(line), state: state}
}

func readsRelease(line args.Line) bool { return line.Command() == "upgrade" }

// method is a way to render what a deploy would.
type method int

const (
	// byInstallTemplate and byUpgradeTemplate use "helm template", which is fast.
	byInstallTemplate method = iota
	byUpgradeTemplate
	// byDryRun uses "helm upgrade --dry-run", which is slow, and knows the revision and old chart defaults.
	byDryRun
)

func chooseMethod(line args.Line, state helm.State, needsDryRun bool) (method, error) {
	mayInstall := line.Command() == "install" || line.IsOn("install")
	switch {
	case state.Last.Revision == 0 && !mayInstall:
		return 0, helm.ErrNoRelease
	case !state.Exists():
		return byInstallTemplate, nil
	case needsDryRun && state.IsUpgradable():
		return byDryRun, nil
	}
	return byUpgradeTemplate, nil
}

// render is a [renderFunc].
func (r *rehearsal) render(ctx context.Context, h *helm.Helm, line args.Line) (helm.Render, error) {
	asUpgrade := func(ctx context.Context) (helm.Render, error) {
		return r.asTemplate(ctx, h, line.WithOn("is-upgrade"), r.oldValues())
	}
	// The likeliest method starts while the release and the chart are still being read.
	var guess *task.Job[helm.Render]
	if readsRelease(line) && !r.asksForDryRun() && !line.IsOn("dependency-update") {
		guess = task.Guess(ctx, asUpgrade)
		defer guess.Stop()
	}
	method, err := r.method()
	if err != nil {
		return helm.Render{}, err
	}
	if method == byUpgradeTemplate && guess != nil {
		return guess.Wait()
	}
	guess.Stop()
	switch method {
	case byInstallTemplate:
		return r.asTemplate(ctx, h, line, nil)
	case byDryRun:
		return r.renderExactly(ctx, h, line)
	}
	return asUpgrade(ctx)
}

func (r *rehearsal) asksForDryRun() bool { return r.exact || r.reuse == reuseOther }

func (r *rehearsal) method() (method, error) {
	needsDryRun := readsRelease(r.line) && (r.asksForDryRun() || r.mayHold(mayUseRevision))
	state, err := r.state()
	if err != nil {
		return 0, err
	}
	return chooseMethod(r.line, state, needsDryRun)
}

// oldValues returns the values that the upgrade reuses, or nil.
func (r *rehearsal) oldValues() io.Reader {
	if r.reuse == reuseNone {
		return nil
	}
	return &lateValues{state: r.state}
}

// lateValues lets helm start before the values that it will read are known.
type lateValues struct {
	state  func() (helm.State, error)
	reader io.Reader
}

func (l *lateValues) Read(p []byte) (int, error) {
	if l.reader == nil {
		state, _ := l.state() // whoever waits for the state reports the error
		l.reader = bytes.NewReader(state.Baseline().Values)
	}
	return l.reader.Read(p)
}
