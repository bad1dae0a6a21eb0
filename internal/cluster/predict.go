package cluster

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// Check predicts the refusals of the objects that a deploy adds or changes, and of its hooks.
func (c *Client) Check(ctx context.Context, d Deploy) (*Prediction, error) {
	return c.predict(ctx, d, false)
}

// Live is Check for every object. It also says what becomes of each.
func (c *Client) Live(ctx context.Context, d Deploy) (*Prediction, error) {
	return c.predict(ctx, d, true)
}

func (c *Client) predict(ctx context.Context, d Deploy, isLive bool) (*Prediction, error) {
	p, err := c.newPlan(ctx, d, isLive)
	if err != nil {
		return nil, err
	}
	removals := task.Start(func() ([]*step, error) { return p.readRemoved(ctx) })
	if err := inParallel(p.steps, func(s *step) error { return p.run(ctx, s) }); err != nil {
		return nil, err
	}
	p.softenWhereHookWritesCRDs()
	removed, err := removals()
	if err != nil {
		return nil, err
	}

	reapplied, err := p.checkReappliedCRDs(ctx)
	if err != nil {
		return nil, err
	}

	prediction := summarize(slices.Concat(reapplied, p.steps, removed))
	prediction.Refusals = slices.Concat(prediction.Refusals, p.checkEmptyLists(), p.unservedInBaseline())
	var changes []*step
	for _, s := range p.steps {
		if !s.isHook() {
			changes = append(changes, s)
		}
	}
	for _, s := range removed {
		switch {
		case s.live == nil:
		case annotation(s.live, manifest.PolicyAnnotation) == "keep":
			prediction.Kept = append(prediction.Kept, s.Ref)
		default:
			prediction.Deleted = append(prediction.Deleted, s.Ref)
			changes = append(changes, s)
		}
	}
	if !isLive {
		return prediction, nil
	}
	prediction.Before, prediction.After, prediction.Drift, err = showChanges(changes)
	return prediction, err
}

// summarize gathers what the steps found, without the values of any Secret.
func summarize(steps []*step) *Prediction {
	prediction := &Prediction{}
	gaps := map[gap][]Ref{}
	secrets := newScrubber(steps)
	for _, s := range steps {
		for _, refusal := range s.refusals {
			refusal.Object = s.Ref
			refusal.Reason = secrets.scrub(s, refusal.Reason)
			prediction.Refusals = append(prediction.Refusals, refusal)
		}
		for i, text := range s.warnings {
			if !slices.Contains(s.warnings[:i], text) {
				prediction.Warnings = append(prediction.Warnings, Warning{Object: s.Ref, Text: secrets.scrub(s, text)})
			}
		}
		if s.gap != "" {
			gaps[s.gap] = append(gaps[s.gap], s.Ref)
		}
		if s.isAdopted {
			prediction.Adopted = append(prediction.Adopted, Adoption{Object: s.Ref, From: ownerOf(s.live)})
		}
	}
	prediction.Unchecked = describeGaps(gaps)
	return prediction
}

// readRemoved reads the objects that leave the release.
func (p *plan) readRemoved(ctx context.Context) ([]*step, error) {
	steps := make([]*step, len(p.removed))
	for i, o := range p.removed {
		steps[i] = &step{object: o}
	}
	return steps, inParallel(steps, func(s *step) error { return p.readLive(ctx, s) })
}

// readLive sets the step's live object, or its gap if the prediction can do without.
func (p *plan) readLive(ctx context.Context, s *step) error {
	if s.hasGeneratedName() {
		return nil
	}
	live, err := p.client.read(ctx, s.object)
	s.live = live
	switch {
	case err == nil || isUnreachable(err):
		return err
	case p.isLive && !s.isHook():
		return fmt.Errorf("%s: reading the live object: %w", s.Located(), err)
	case apierrors.IsForbidden(err):
		s.gap = gapRead
	default:
		s.gap = gapUnavailable
	}
	return nil
}

// unservedInBaseline finds what stops Helm from reading the deployed release.
func (p *plan) unservedInBaseline() []Refusal {
	var refusals []Refusal
	for _, o := range p.baseline {
		if o.isUnserved() && !serves(p.crds[o.gvk().GroupKind()], o.APIVersion) {
			refusals = append(refusals, Refusal{
				Object: o.Ref,
				Reason: fmt.Sprintf("the deployed release has it as %s, which the cluster no longer serves", o.APIVersion),
				Remedy: "Restore its CRD, or rewrite the stored release with helm-mapkubeapis.",
				Fatal:  true,
			})
		}
	}
	return refusals
}
