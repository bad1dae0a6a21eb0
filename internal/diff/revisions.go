package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// Stored compares the manifests, without hooks, of revisions that Helm has stored.
type Stored struct {
	Helm    *helm.Helm
	Cluster *cluster.Client
	// Flags are Helm's global ones.
	Flags   args.Line
	Options compare.Options
}

// Revision names a stored revision.
type Revision struct {
	// Namespace is empty for that of the command.
	Namespace, Release string
	// Number is 0 for the latest.
	Number int
}

// Revisions compares two revisions of one release.
func (s Stored) Revisions(ctx context.Context, from, to Revision) (Outcome, error) {
	before, after, err := s.readBoth(ctx, from, to)
	if err != nil {
		return Outcome{}, err
	}
	result, err := compareStored(ctx, s.Cluster, before.Manifest, after.Manifest, s.Options, nil)
	return Outcome{Result: result}, err
}

// Rollback compares the latest revision with the one to roll back to.
// As in Helm, 0 means the one before the latest.
func (s Stored) Rollback(ctx context.Context, to Revision) (Outcome, error) {
	before, after, err := s.readRollback(ctx, to)
	if err != nil {
		return Outcome{}, err
	}
	keeps := liveKeeps(ctx, s.Cluster, s.Options.Namespace)
	result, err := compareStored(ctx, s.Cluster, before.Manifest, after.Manifest, s.Options, keeps)
	return Outcome{Result: result}, err
}

// readRollback reads both revisions at once, unless the latest must first say which the other is.
func (s Stored) readRollback(ctx context.Context, to Revision) (latest, target helm.Release, err error) {
	if to.Number != 0 {
		return s.readBoth(ctx, Revision{Release: to.Release}, to)
	}
	latest, err = s.read(ctx, to)
	if err != nil {
		return latest, target, err
	}
	if latest.Revision == 1 {
		return latest, target, fmt.Errorf("release %q has no revision before its latest", to.Release)
	}
	to.Number = latest.Revision - 1
	target, err = s.read(ctx, to)
	return latest, target, err
}

// Releases compares two releases of one chart, template by template.
func (s Stored) Releases(ctx context.Context, a, b Revision) (Outcome, error) {
	before, after, err := s.readBoth(ctx, a, b)
	if err != nil {
		return Outcome{}, err
	}
	if before.Chart != after.Chart {
		return Outcome{}, fmt.Errorf("release %q is of the chart %s and %q is of %s; only releases of one chart can be compared",
			a.Release, before.Chart, b.Release, after.Chart)
	}
	s.Options.ByTemplate = true
	result, err := compare.Streams(before.Manifest, after.Manifest, s.Options)
	return Outcome{Result: result}, err
}

func (s Stored) readBoth(ctx context.Context, a, b Revision) (helm.Release, helm.Release, error) {
	waitForFirst := task.Start(func() (helm.Release, error) { return s.read(ctx, a) })
	second, secondErr := s.read(ctx, b)
	first, firstErr := waitForFirst()
	return first, second, cmp.Or(firstErr, secondErr)
}

func (s Stored) read(ctx context.Context, r Revision) (helm.Release, error) {
	flags := s.Flags
	if r.Namespace != "" {
		flags = flags.Without("namespace").With("namespace", r.Namespace)
	}
	release, err := s.Helm.Release(ctx, r.Release, r.Number, flags)
	switch {
	case errors.Is(err, helm.ErrNoRelease) && r.Number != 0:
		return release, fmt.Errorf("release %q has no revision %d", r.Release, r.Number)
	case errors.Is(err, helm.ErrNoRelease):
		return release, fmt.Errorf("release %q is not installed", r.Release)
	}
	return release, err
}
