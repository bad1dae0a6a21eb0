package diff

import (
	"context"
	"fmt"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// crdPlan compares crds/ with the cluster, but only once it is asked to.
type crdPlan struct {
	begin func() *task.Job[*cluster.CRDPlan]
	job   *task.Job[*cluster.CRDPlan]
}

func (c *comparison) newCRDPlan(ctx context.Context) *crdPlan {
	deploy := c.deploy
	plan := func(ctx context.Context) (*cluster.CRDPlan, error) {
		var err error
		deploy.CRDs, err = c.preview.CRDs(ctx)
		if err != nil || len(deploy.CRDs) == 0 || c.Line.IsOn("skip-crds") {
			return &cluster.CRDPlan{}, err
		}
		return c.cluster.PlanCRDs(ctx, deploy)
	}
	return &crdPlan{begin: func() *task.Job[*cluster.CRDPlan] { return task.Guess(ctx, plan) }}
}

func (p *crdPlan) start() {
	if p.job == nil {
		p.job = p.begin()
	}
}

func (p *crdPlan) get() (*cluster.CRDPlan, error) {
	p.start()
	return p.job.Wait()
}

func (p *crdPlan) stop() { p.job.Stop() }

// countsCRDs reports whether crds/ is part of the diff, and not only named beside it.
func (c *comparison) countsCRDs() bool { return c.Wrapper.UpgradesCRDs || c.Line.IsOn("include-crds") }

// countedCRDs returns the live CRDs and what the chart's would make of them, if they count.
func (c *comparison) countedCRDs() (before, after []byte, err error) {
	if !c.countsCRDs() {
		return nil, nil, nil
	}
	plan, err := c.crds.get()
	if err != nil {
		return nil, nil, err
	}
	return plan.Before, plan.After, nil
}

// addCRDFindings says what will become of the CRDs that are missing or differ.
func (c *comparison) addCRDFindings(result *compare.Result) error {
	plan, err := c.crds.get()
	if err != nil {
		return err
	}
	if c.countsCRDs() {
		c.unchecked = append(c.unchecked, plan.Unchecked)
	}
	if c.Wrapper.UpgradesCRDs {
		if c.Validate {
			addRefusals(result, plan.Refusals)
		}
		return nil
	}
	const remedy = "Apply them yourself, or set `crds: upgrade` in the rules file."
	switch {
	case len(plan.Missing) > 0 && c.preview.CreatesCRDs:
		result.Add(crdFinding("the install first creates these CRDs from crds/", plan.Missing, ""))
	case len(plan.Missing) > 0:
		result.Add(crdFinding("the cluster lacks these CRDs from crds/, and an upgrade does not create them", plan.Missing, remedy))
	}
	switch {
	case len(plan.Differing) > 0 && c.preview.CreatesCRDs:
		result.Add(crdFinding("the cluster already has these CRDs, and they differ from those in crds/", plan.Differing, remedy))
	case len(plan.Differing) > 0:
		result.Add(crdFinding("these CRDs differ from those in crds/, and an upgrade does not change them", plan.Differing, remedy))
	}
	return nil
}

func crdFinding(what string, names []string, remedy string) compare.Finding {
	return compare.Finding{Kind: compare.CRD, Reason: fmt.Sprintf("%s: %s", what, strings.Join(names, ", ")), Remedy: remedy}
}
