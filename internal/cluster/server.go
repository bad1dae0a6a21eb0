package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// errNoPatch marks Helm's own failure to work out a patch.
var errNoPatch = errors.New("failed to create patch")

// passesAtOnce saves reading the live object, where neither Helm's request nor
// the diff depends on it. Anything but a plain yes is looked into in full.
func (p *plan) passesAtOnce(ctx context.Context, s *step) bool {
	isPlainApply := p.serverSide && !p.migrate && !p.isLive && s.isInRelease()
	if s.plural == "" || !isPlainApply && !s.isRecreated() {
		return false
	}
	err := p.dryRun(ctx, s)
	isValid := err == nil || s.isRecreated() && apierrors.IsAlreadyExists(err)
	return isValid && !slices.ContainsFunc(s.warnings, isUnknownField)
}

// askServer has the server judge the step, and merges locally if that gives no object.
func (p *plan) askServer(ctx context.Context, s *step) error {
	if s.isRecreated() && s.live != nil {
		return p.askAboutRecreated(ctx, s)
	}
	err := p.dryRunOnCurrent(ctx, s)
	if isUnreachable(err) && !errors.Is(err, errNoPatch) {
		return err
	}
	v := s.judge(err)
	if isAboutSchema(v, s.warnings) && p.newDefinition(ctx, s) != nil {
		// The server went by a CRD that the deploy replaces first.
		s.warnings = slices.DeleteFunc(s.warnings, isUnknownField)
		return p.mergeLocally(ctx, s)
	}
	if err == nil {
		return nil
	}
	p.recordFailure(ctx, s, v)
	return p.mergeLocally(ctx, s)
}

// judge sorts the server's answer, with what only the step's object tells.
func (s *step) judge(err error) verdict {
	if isStale(err) && s.statesVersion() {
		refusal := Refusal{
			Field:  "metadata",
			Reason: "its resourceVersion or uid is not that of the live object",
			Remedy: "Leave both out of the chart.",
		}
		return verdict{cause: causeConflict, refusals: []Refusal{refusal}}
	}
	v := judge(err)
	if isOverDefaultLimit(s, v) {
		v.cause = causeQuota
		for i := range v.refusals {
			v.refusals[i].Fatal = false
			v.refusals[i].Remedy = "Give the container a limit, or raise the default in the namespace's LimitRange."
		}
	}
	return v
}

// statesVersion is true of an object that was copied from a cluster, by hand or with lookup.
func (s *step) statesVersion() bool {
	return textAt(s.body, "metadata", "resourceVersion") != "" || textAt(s.body, "metadata", "uid") != ""
}

// isAboutSchema reports whether another schema could change the server's answer.
func isAboutSchema(v verdict, warnings []string) bool {
	wasAccepted := v.cause == causeNone && v.gap == ""
	if wasAccepted {
		return slices.ContainsFunc(warnings, isUnknownField)
	}
	return v.cause == causeMalformed || v.cause == causeInvalid
}

// recordFailure turns a failed dry run into a gap or refusals, unless the real deploy would not fail.
func (p *plan) recordFailure(ctx context.Context, s *step, v verdict) {
	switch {
	case v.gap != "":
		s.gap = v.gap
	case v.cause == causeNoNamespace:
		p.askInOtherNamespace(ctx, s, v)
	case p.isExcused(s, v):
		return
	case v.cause == causeInvalid && s.live != nil:
		s.refuse(p.refusalsOfUpdate(ctx, s, v)...)
	default:
		s.refuse(v.refusals...)
	}
}

// dryRunOnCurrent reads the object again if it changed before the dry run,
// so that a controller's edit is not taken for Helm's.
func (p *plan) dryRunOnCurrent(ctx context.Context, s *step) error {
	const attempts = 4
	for attempt := 1; ; attempt++ {
		err := p.dryRun(ctx, s)
		isOutdated := isStale(err) || err == nil && p.isLive && s.hasMoved()
		if !isOutdated || attempt == attempts {
			return err
		}
		p.client.dryRuns.forget(s.lastTried.key())
		s.live, err = p.client.reread(ctx, s.object)
		if err != nil {
			return err
		}
	}
}

// hasMoved reports whether the dry run met another version of the object than the one that was read.
func (s *step) hasMoved() bool {
	return s.live != nil && wrap(s.after).GetResourceVersion() != wrap(s.live).GetResourceVersion()
}

// isStale reports whether a request failed because the object was changed or deleted meanwhile.
func isStale(err error) bool {
	return apierrors.IsConflict(err) && !apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict)
}

// dryRun sends what Helm would, and keeps the server's result and warnings.
func (p *plan) dryRun(ctx context.Context, s *step) error {
	call, err := p.helmRequest(ctx, s)
	if err != nil {
		return err
	}
	if call.method == "" {
		s.after = s.live
		return nil
	}
	s.lastTried = call
	answer, err := p.client.try(ctx, call)
	s.warnings = slices.Clone(answer.warnings)
	if err != nil {
		return err
	}
	s.after, err = decode(answer.body)
	return err
}

// helmRequest returns the zero request if Helm sends none.
func (p *plan) helmRequest(ctx context.Context, s *step) (request, error) {
	isStrict := p.isStrict(s)
	switch {
	case p.needsMigration(s):
		return p.migrationRequest(ctx, s)
	case p.serverSide:
		return applyRequest(s, p.ForceConflicts && !s.isHook()), nil
	case s.live == nil || s.isHook():
		return createRequest(s.object, s.sent, isStrict), nil
	case p.ForceReplace:
		return replaceRequest(s, isStrict), nil
	}
	change, err := p.clientSidePatch(s)
	if err != nil {
		return request{}, errors.Join(errNoPatch, err)
	}
	if change.isEmpty() {
		return request{}, nil
	}
	return change.request(s, isStrict), nil
}

// isStrict reports whether an unknown field fails the deploy of the step's object.
func (p *plan) isStrict(s *step) bool {
	replacesStrictly := p.HelmMajor >= 4 && p.ForceReplace && s.live != nil && !s.isHook()
	// Helm leaves validation to the server, except for the items of a List.
	validatesItself := s.inList && !p.SkipSchema
	return p.serverSide || replacesStrictly || validatesItself
}

// migrationRequest stands for two requests of Helm's: one that rewrites the
// managed fields, and the apply. A dry run of the first leaves nothing for the
// second to see, so the apply is merged here and its result sent as a patch.
func (p *plan) migrationRequest(ctx context.Context, s *step) (request, error) {
	merged, err := p.applyLocally(ctx, s, p.ForceConflicts)
	if err != nil {
		return request{}, err
	}
	setAt(merged, valueAt(s.live, "metadata", "managedFields"), "metadata", "managedFields")
	change, err := mergePatch(s.live, merged)
	return change.request(s, true), err
}

// askAboutRecreated checks a hook whose earlier object is in the way now, but will be gone.
func (p *plan) askAboutRecreated(ctx context.Context, s *step) error {
	if p.serverSide {
		_, err := p.client.try(ctx, applyRequest(s, true))
		v := judge(err)
		if v.cause == causeMalformed && p.newDefinition(ctx, s) == nil {
			s.refuse(v.refusals...)
			return nil
		}
	}
	v, warnings := p.tryCreate(ctx, s, s.Namespace)
	s.warnings = warnings
	s.gap = v.gap
	s.live = nil
	isInTheWay := v.cause == causeExists || v.cause == causeAllocated || v.cause == causeQuota
	if !isInTheWay && !p.isExcused(s, v) && p.newDefinition(ctx, s) == nil {
		s.refuse(v.refusals...)
	}
	return p.mergeLocally(ctx, s)
}

// askInOtherNamespace has an object validated although its namespace does not
// exist yet. Policies and quotas differ between namespaces, so they don't count.
func (p *plan) askInOtherNamespace(ctx context.Context, s *step, missing verdict) {
	// Helmfile passes --create-namespace only to the upgrade, and not to the diff.
	if s.Namespace != p.Namespace && !p.isExcused(s, missing) {
		s.refuse(missing.refusals...)
	}
	v, warnings := p.tryCreate(ctx, s, metav1.NamespaceDefault)
	for _, warning := range warnings {
		if !strings.Contains(warning, "PodSecurity") && !strings.Contains(warning, "ValidatingAdmissionPolicy") {
			s.warnings = append(s.warnings, warning)
		}
	}
	s.gap = v.gap
	if p.newDefinition(ctx, s) != nil {
		s.warnings = slices.DeleteFunc(s.warnings, isUnknownField)
		return
	}
	holdsAnywhere := v.cause == causeMalformed || v.cause == causeInvalid || v.cause == causeAllocated
	if holdsAnywhere && !p.isExcused(s, v) {
		s.refuse(v.refusals...)
	}
}

// refusalsOfUpdate tells a value that is invalid in itself from one that only
// the live object rules out, by asking whether a new object could have it.
func (p *plan) refusalsOfUpdate(ctx context.Context, s *step, update verdict) []Refusal {
	create, _ := p.tryCreate(ctx, s, s.Namespace)
	refusals := slices.Clone(update.refusals)
	for i, refusal := range refusals {
		isAlwaysInvalid := slices.ContainsFunc(create.refusals, func(other Refusal) bool {
			return other.Fatal && other.Field == refusal.Field
		})
		if !isAlwaysInvalid {
			refusals[i].Fatal = false
			refusals[i].Remedy = remedyRecreate
		}
	}
	return refusals
}

func (p *plan) tryCreate(ctx context.Context, s *step, namespace string) (verdict, []string) {
	moved := *s.object
	moved.Namespace = namespace
	answer, err := p.client.try(ctx, createRequest(&moved, s.sent, p.isStrict(s)))
	return s.judge(err), slices.Clone(answer.warnings)
}
