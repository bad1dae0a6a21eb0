package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Preview is a release as it is and as an upgrade would leave it.
type Preview struct {
	State
	// Next is the manifest and hooks, stamped as a deploy would stamp them.
	Next []byte
	crds []byte // what an install would create first
}

// Preview renders the upgrade in args. With exact it asks "helm upgrade
// --dry-run" from the start. Otherwise it uses the much faster "helm template"
// wherever that gives the same.
func (w *Wrapper) Preview(ctx context.Context, args Args, exact bool) (Preview, error) {
	if err := w.prepare(ctx); err != nil {
		return Preview{}, err
	}
	args, err := w.spool(ctx, args)
	if err != nil {
		return Preview{}, err
	}
	// Work that was started on a guess ends before its files are removed.
	var started sync.WaitGroup
	ctx, cancel := context.WithCancel(ctx)
	defer started.Wait()
	defer cancel()

	state := func() (State, error) { return State{}, nil }
	if dryRunMode(args) == "server" {
		stated := args
		state = start(&started, func() (State, error) { return w.Helm.State(ctx, stated) })
	}
	if args, err = w.pull(ctx, args); err != nil {
		return Preview{}, err
	}
	r, err := w.withUserRenderer(ctx, args, func(ctx context.Context, h *Helm, args Args) (render, error) {
		return w.renderUpgrade(ctx, h, args, state, exact)
	})
	var p Preview
	var stateErr error
	if p.State, stateErr = state(); stateErr != nil || err != nil {
		return p, cmp.Or(stateErr, err)
	}
	if p.crds = r.crds; !args.IsOn("include-crds") {
		r.crds = nil
	}
	if p.Namespace == "" {
		if p.Namespace, err = w.Helm.Namespace(ctx, args); err != nil {
			return p, err
		}
	}
	p.Next, err = w.stampAsDeploy(r, args)
	return p, err
}

// AsUpgrade returns the upgrade that a template command, which has all its values, stands for.
func (a Args) AsUpgrade() Args {
	return NewArgs("upgrade", a.ReleaseName(), a.chart()).Plus(a.Only(append([]string{"no-hooks", "disable-openapi-validation", "take-ownership"}, renderFlags...)...)).
		Without("is-upgrade").With("install", "true").With("reset-values", "true")
}

// start runs work now, and returns a function that waits for its result.
func start[T any](group *sync.WaitGroup, work func() (T, error)) func() (T, error) {
	result := sync.OnceValues(work)
	group.Go(func() { _, _ = result() })
	return result
}

// ErrNoRelease is the error for an upgrade without --install of a release that does not exist.
var ErrNoRelease = errors.New("release not found")

// renderUpgrade starts on the likely render while the release is still being read.
func (w *Wrapper) renderUpgrade(ctx context.Context, h *Helm, args Args, state func() (State, error), exact bool) (render, error) {
	var started sync.WaitGroup
	guessing, stopGuessing := context.WithCancel(ctx)
	defer started.Wait()
	defer stopGuessing()

	reuse := reuseOf(args)
	exact = exact || reuse == reuseOther
	var guess func() (render, error)
	if !exact && dryRunMode(args) == "server" {
		var old io.Reader
		if reuse == reuseOwn {
			old = &lateValues{state: state}
		}
		guess = start(&started, func() (render, error) {
			return w.templateToDir(guessing, h, args.With("is-upgrade", "true"), old)
		})
		exact = mayUseRevision(args)
	}
	s, err := state()
	if err != nil {
		return render{}, err
	}
	exact = exact || reuse == reuseOwn && mentionsRevision(s.values)
	if s.Exists() && !exact {
		return guess()
	}
	stopGuessing()
	switch {
	case s.Revision == 0 && !args.IsOn("install"):
		return render{}, ErrNoRelease
	case !s.Exists():
		return w.templateToDir(ctx, h, args.With("include-crds", "true"), nil)
	case s.Status != statusDeployed && s.Status != "failed": // Helm refuses even a dry run
		return w.templateFor(ctx, h, args, s)
	}
	r, err := w.dryRun(ctx, h, args)
	if err == nil && args.IsOn("include-crds") {
		var template render
		template, err = w.templateFor(ctx, h, args, s)
		r.crds = template.crds
	}
	return r, err
}

// lateValues lets helm start before the values that it will read are known.
type lateValues struct {
	state  func() (State, error)
	reader io.Reader
}

func (l *lateValues) Read(p []byte) (int, error) {
	if l.reader == nil {
		s, _ := l.state() // whoever waits for the state reports the error
		l.reader = bytes.NewReader(s.values)
	}
	return l.reader.Read(p)
}

// pull downloads a remote chart, so that it is fetched once and can be read here.
func (w *Wrapper) pull(ctx context.Context, args Args) (Args, error) {
	chart := args.chart()
	if _, err := os.Stat(chart); args.Value("repo") == "" && (err == nil || filepath.IsAbs(chart) || strings.HasPrefix(chart, ".")) {
		return args, nil
	}
	dir, err := w.tempDir()
	if err != nil {
		return nil, err
	}
	chartFlags := slices.Concat(chartValueFlags, chartSwitches)
	pull := NewArgs("pull", chart).Plus(args.Only(slices.Concat(chartFlags, GlobalFlags)...)).With("destination", dir)
	if _, err := w.Helm.Output(ctx, pull, nil); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	if len(files) == 0 {
		return nil, errors.Join(fmt.Errorf("helm pull %s gave no file", chart), err)
	}
	// Its provenance file, if it has one, sorts after it.
	local := NewArgs("upgrade", args.ReleaseName(), filepath.Join(dir, files[0].Name()))
	return local.Plus(args.Without(append(chartFlags, "", endOfFlags)...)), nil
}
