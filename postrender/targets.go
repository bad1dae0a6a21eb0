package postrender

import (
	"fmt"

	"github.com/helm-stamp/helm-stamp/internal/match"
)

// checkTargets fails for a patch that found no object. On a second pass, what
// a patch deletes is gone already, and that is only a warning.
func (r *run) checkTargets() (warnings []string, err error) {
	for i, rule := range r.rules {
		if !r.missedItsTarget(i) {
			continue
		}
		if !rule.deletes || !r.isSecondPass() {
			return nil, fmt.Errorf("%s: the patch matches no object; set `optional: true`, or name its `release` under match if it is meant for another one", rule.name)
		}
		warnings = append(warnings, "warning: "+rule.name+" finds nothing to delete, in a stream that has the other edits already")
	}
	return warnings, nil
}

func (r *run) missedItsTarget(index int) bool {
	rule := &r.rules[index]
	switch {
	case r.kind != releaseStream || !rule.needsTarget || r.outcomes[index].matched.Load():
		return false
	case r.crdsApart && rule.mayTargetCRDs:
		return false
	}
	return rule.maySelect(match.Class{Release: r.scope.Release})
}

// isSecondPass reports whether the stream shows that it has been through these
// rules: nothing changed, although a stamp or a patch had an object to change.
func (r *run) isSecondPass() bool {
	if r.stamping.changed.Load() {
		return false
	}
	hadObject := r.stamping.matched.Load()
	for i := range r.rules {
		if r.outcomes[i].changed.Load() {
			return false
		}
		if r.outcomes[i].matched.Load() && r.rules[i].leavesMark() {
			hadObject = true
		}
	}
	return hadObject
}

// leavesMark reports whether each object that the rule selects shows afterwards that it did.
func (r *rule) leavesMark() bool {
	return r.hasStage(patchStage) || len(r.source.Labels)+len(r.source.Annotations) > 0
}
