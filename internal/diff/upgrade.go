package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
)

// Upgrade compares a release with what a deploy would make of it.
type Upgrade struct {
	Wrapper *wrapper.Wrapper
	// Line is the deploy. An install with --dry-run=client leaves the cluster alone.
	Line    args.Line
	Options compare.Options
	// Live compares with the live objects, not with the stored release.
	Live bool
	// Validate asks the cluster what it would refuse.
	Validate bool
	// Exact renders with Helm's own dry run.
	Exact bool
}

// Run renders, compares and predicts.
func (u Upgrade) Run(ctx context.Context) (Outcome, wrapper.Preview, error) {
	preview, err := u.Wrapper.Preview(ctx, u.Line, u.previewOptions(ctx))
	if errors.Is(err, helm.ErrNoRelease) {
		err = fmt.Errorf("release %q is not installed; --allow-unreleased shows all of it as added", u.Line.ReleaseName())
	}
	if err != nil {
		return Outcome{}, preview, err
	}
	result, err := u.compare(ctx, preview)
	if err != nil {
		return Outcome{}, preview, err
	}
	return Outcome{Result: result, IsNew: preview.Last.Revision == 0}, preview, nil
}

func (u Upgrade) previewOptions(ctx context.Context) wrapper.PreviewOptions {
	options := wrapper.PreviewOptions{Exact: u.Exact}
	if u.Line.IsOffline() {
		return options
	}
	if !u.Validate { // as when an earlier release of the same run will bring the CRDs
		options.APIVersions = u.Line.Values("api-versions")
	}
	// The release is read before the render ends, which leaves a core free.
	options.OnState = func(state helm.State) {
		switch {
		case u.Live:
			u.Wrapper.Cluster.Prefetch(ctx, cluster.Deploy{
				Release:             u.Line.ReleaseName(),
				Namespace:           u.Wrapper.Namespace,
				Baseline:            state.Baseline().Manifest,
				BaselineApplyMethod: state.Baseline().ApplyMethod,
				ForceConflicts:      u.Line.IsOn("force-conflicts"),
			})
		case u.Validate:
			u.Wrapper.Cluster.Warm(ctx, state.Baseline().Manifest, state.Baseline().Hooks)
		}
	}
	return options
}

func (u Upgrade) compare(ctx context.Context, preview wrapper.Preview) (*compare.Result, error) {
	if u.Line.IsOffline() {
		return compare.Streams(nil, offlineStream(preview, u.Line), u.Options)
	}
	deploy, err := u.Wrapper.Describe(ctx, u.Line, preview)
	if err != nil {
		return nil, err
	}
	c := &comparison{Upgrade: u, preview: preview, deploy: deploy, cluster: u.Wrapper.Cluster}
	c.crds = c.newCRDPlan(ctx)
	defer c.crds.stop()

	compareObjects := c.withStored
	if u.Live {
		compareObjects = c.withLive
	}
	result, err := compareObjects(ctx)
	if err != nil {
		return nil, err
	}
	if err := result.MaskFindings(slices.Concat(deploy.Baseline, deploy.Manifest, deploy.Hooks)); err != nil {
		return nil, err
	}
	if result.Changed() || preview.Last.Revision == 0 || c.countsCRDs() {
		err = c.addCRDFindings(result)
	}
	addUnchecked(result, c.unchecked)
	return result, err
}

// comparison is an [Upgrade] that has been rendered, and has a cluster.
type comparison struct {
	Upgrade
	preview wrapper.Preview
	deploy  cluster.Deploy
	cluster *cluster.Client
	crds    *crdPlan
	// unchecked are the reasons why something could not be checked.
	unchecked []string
}

// withStored compares with the stored release, and asks the cluster only about what has changed.
func (c *comparison) withStored(ctx context.Context) (*compare.Result, error) {
	crdsBefore, crdsAfter, err := c.countedCRDs()
	if err != nil {
		return nil, err
	}
	next := c.preview.Next
	before := slices.Concat(crdsBefore, c.preview.Deployed.Joined())
	after := slices.Concat(crdsAfter, next.Manifest, next.Hooks)
	keeps := liveKeeps(ctx, c.cluster, c.Options.Namespace)
	result, err := compareStored(ctx, c.cluster, before, after, c.Options, keeps)
	if err != nil {
		return nil, err
	}
	c.addUnfinished(result)
	if !result.Changed() || !c.Validate {
		return result, nil
	}
	c.crds.start()
	prediction, err := c.cluster.Check(ctx, c.deploy)
	if err != nil {
		return nil, fmt.Errorf("asking the cluster about the changed objects, which --disable-validation skips: %w", err)
	}
	c.addPrediction(result, prediction)
	return result, nil
}

// addUnfinished makes a release whose last deploy did not finish a change, or a
// retry would succeed without deploying.
func (c *comparison) addUnfinished(result *compare.Result) {
	if reason := c.preview.Unfinished(); reason != "" {
		reason = fmt.Sprintf("release %q must be deployed again: %s", c.deploy.Release, reason)
		result.Add(compare.Finding{Kind: compare.Redeploy, Reason: reason})
	}
}
