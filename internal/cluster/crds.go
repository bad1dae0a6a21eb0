package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-stamp/helm-stamp/internal/task"
)

// CRDPlan is how the cluster differs from a chart's crds/.
type CRDPlan struct {
	// Missing and Differing are names.
	Missing, Differing []string
	// Before and After are streams of those CRDs, as they are and as they would be.
	Before, After []byte
	// Refusals stop ApplyCRDs before it writes.
	Refusals []Refusal
	// Unchecked is one sentence on what could not be checked, or empty.
	Unchecked string

	changes     []*step
	lacksRights bool
}

// PlanCRDs compares d.CRDs with the cluster.
func (c *Client) PlanCRDs(ctx context.Context, d Deploy) (*CRDPlan, error) {
	// The server encodes the CRDs while their megabytes of YAML are decoded here.
	task.Start(func() (struct{}, error) { return struct{}{}, c.prefetchCRDs(ctx, d) })
	objects, err := readStream(d.CRDs, c.wholeBody)
	if err != nil {
		return nil, err
	}
	if err := c.locate(ctx, d.Namespace, objects); err != nil {
		return nil, err
	}
	// Forcing the apply takes over the fields that Helm 3, kubectl or an older chart set.
	p := &plan{Deploy: d, method: method{serverSide: true, migrate: true}, client: c, isLive: true}
	p.ForceConflicts = true
	p.addManifest(objects)
	if err := inParallel(p.steps, func(s *step) error { return p.runCRD(ctx, s) }); err != nil {
		return nil, err
	}

	result := &CRDPlan{}
	for _, s := range p.steps {
		switch {
		case s.gap == gapRead:
		case s.live == nil:
			result.Missing = append(result.Missing, s.Name)
			result.changes = append(result.changes, s)
		case !equalButVolatile(s.sides()):
			result.Differing = append(result.Differing, s.Name)
			result.changes = append(result.changes, s)
			s.refuse(p.checkCRDChange(s)...)
		default:
			// What is not written can't be refused.
			s.refusals = nil
			s.gap = ""
		}
		if s.gap == gapRead || s.gap == gapWrite {
			result.lacksRights = true
		}
	}
	summary := summarize(p.steps)
	result.Refusals = summary.Refusals
	result.Unchecked = summary.Unchecked
	result.Before, result.After, _, err = showChanges(result.changes)
	return result, err
}

// checkReappliedCRDs is for a server-side install, which applies crds/ over the CRDs that exist.
func (p *plan) checkReappliedCRDs(ctx context.Context) ([]*step, error) {
	if !p.Install || !p.serverSide || p.UpgradeCRDs {
		return nil, nil
	}
	crds := &plan{Deploy: p.Deploy, method: method{serverSide: true}, client: p.client}
	crds.addManifest(p.crdFiles)
	err := inParallel(crds.steps, func(s *step) error { return crds.runCRD(ctx, s) })
	for _, s := range crds.steps {
		for i := range s.refusals {
			if s.refusals[i].Remedy == remedies[causeConflict] {
				s.refusals[i].Remedy = "Leave it as it is with --skip-crds, or update it with `crds: upgrade` or --force-conflicts."
			}
		}
	}
	return crds.steps, err
}

// runCRD is run for an object of crds/, which belongs to no release.
func (p *plan) runCRD(ctx context.Context, s *step) error {
	s.sent = s.placed()
	delete(s.sent, "status")
	if s.isUnserved() {
		s.refuse(unknownKind(s.Ref))
	}
	s.refuse(checkMetadata(s.object)...)

	var err error
	s.live, err = p.client.read(ctx, s.object)
	switch {
	case apierrors.IsForbidden(err):
		s.gap = gapRead
		return nil
	case err != nil:
		return fmt.Errorf("%s: reading the live object: %w", s.Located(), err)
	case s.live == nil && !p.UpgradeCRDs:
		// The dry run of a large CRD takes seconds, and Helm creates it before it changes anything.
		s.after = s.sent
		return nil
	case len(s.refusals) > 0:
		return p.mergeLocally(ctx, s)
	}
	if s.isPlainlyCurrent() {
		s.after = s.live
		return nil
	}
	// A CRD that came from a template keeps its release.
	keepOwnership(s)
	isOnlyCompared := p.isLive && !p.UpgradeCRDs
	if isOnlyCompared && p.mergeLocally(ctx, s) == nil {
		return nil
	}
	return p.askServer(ctx, s)
}

// isPlainlyCurrent spares the server a dry run, which is slow for a large CRD.
func (s *step) isPlainlyCurrent() bool {
	if s.live == nil || !s.is(crdKind) {
		return false
	}
	return equalButVolatile(s.visible(s.live), s.visible(crdAsStored(s.sent)))
}

func keepOwnership(s *step) {
	if ownerOf(s.live) == "" {
		return
	}
	for _, key := range []string{releaseAnnotation, namespaceAnnotation} {
		setAt(s.sent, annotation(s.live, key), "metadata", "annotations", key)
	}
	setAt(s.sent, managedByHelm, "metadata", "labels", managedByLabel)
}

// checkCRDChange finds the changes of an existing CRD that would harm others.
func (p *plan) checkCRDChange(s *step) []Refusal {
	var refusals []Refusal
	owner := ownerOf(s.live)
	if owner != "" && owner != p.owner() {
		refusals = append(refusals, Refusal{
			Reason: "it belongs to the release " + owner,
			Remedy: "Upgrade it through that release, or leave crds/ alone with --skip-crds.",
			Fatal:  true,
		})
	}
	if !s.is(crdKind) {
		return refusals
	}
	for _, stored := range listAt(s.live, "status", "storedVersions") {
		isKept := slices.ContainsFunc(listAt(s.sent, "spec", "versions"), func(version any) bool { return textAt(version, "name") == stored })
		if !isKept {
			refusals = append(refusals, Refusal{
				Field:  "spec.versions",
				Reason: fmt.Sprintf("it would drop the stored version %s", stored),
				Remedy: "Migrate the objects to a newer version, and remove this one from status.storedVersions.",
				Fatal:  true,
			})
		}
	}
	// The server says the same, less plainly.
	s.refusals = slices.DeleteFunc(s.refusals, func(r Refusal) bool { return strings.Contains(r.Field, "storedVersions") })
	return refusals
}
