package postrender

import (
	"errors"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/match"
)

// rule is a Rule, or one of its several patches, that is ready to run.
type rule struct {
	name    string
	source  *Rule
	match   *match.Matcher
	exclude *match.Matcher // nil if nothing is left out
	steps   []step
	adds    []addition
	// needsTarget is set if it is an error that the rule selects nothing.
	needsTarget bool
	// deletes is set if the rule removes the objects that it selects.
	deletes bool
	// mayTargetCRDs is set if the rule's target may be in crds/, and so in another stream.
	mayTargetCRDs bool
}

// step is a transform and its traits.
type step struct {
	apply func(*object) error
	traits
}

func stepOf(t transform) step { return step{apply: t.apply, traits: t.traits()} }

// compile gives one rule, unless r holds several patches: each names its own target.
func (r Rule) compile() ([]rule, error) {
	for _, field := range r.fileFields() {
		if *field.file != "" {
			return nil, fmt.Errorf("only a Loader reads %[1]sFile; give the file's text as %[1]s", field.key)
		}
	}
	patches, err := parseMergePatches(r.Patch)
	if err != nil {
		return nil, err
	}
	if len(patches) <= 1 {
		only, err := r.compileWith(patches...)
		return []rule{only}, err
	}
	var rules []rule
	for i, patch := range patches {
		part, err := Rule{Match: r.Match, Exclude: r.Exclude, Optional: r.Optional}.compileWith(patch)
		if err != nil {
			return nil, err
		}
		part.name = fmt.Sprintf(", patch %d", i+1)
		rules = append(rules, part)
	}
	rest, err := r.compileWith()
	if len(rest.steps)+len(rest.adds) > 0 {
		rules = append(rules, rest)
	}
	return rules, err
}

// compileWith takes r's merge patch, if it has one, already parsed.
func (r Rule) compileWith(patches ...mergePatch) (rule, error) {
	var out rule
	target := r.Match
	for _, patch := range patches {
		target = patch.narrow(target)
		out.deletes = patch.deletesObject()
		out.steps = append(out.steps, stepOf(patch))
	}
	var err error
	if out.match, err = match.Compile(target); err != nil {
		return rule{}, err
	}
	if out.exclude, err = compileExclude(r.Exclude); err != nil {
		return rule{}, err
	}
	if out.adds, err = parseAdditions(r.Add); err != nil {
		return rule{}, err
	}
	for _, compile := range compilers() {
		t, err := compile(r)
		if err != nil {
			return rule{}, err
		}
		if t != nil {
			out.steps = append(out.steps, stepOf(t))
		}
	}
	out.needsTarget = out.hasStage(patchStage) && !r.Optional
	out.mayTargetCRDs = out.maySelect(match.Class{Kind: crdKind}) && mayNameCRD(target)
	return out, nil
}

func compileExclude(exclude *Match) (*match.Matcher, error) {
	if exclude == nil {
		return nil, nil
	}
	matcher, err := match.Compile(exclude)
	if err == nil && matcher.Selects(match.Class{}) == match.All {
		return nil, errors.New("exclude is empty, so it would leave out every object")
	}
	return matcher, err
}

func (r *rule) hasStage(wanted stage) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.stage == wanted })
}

func (r *rule) selects(o *object) (bool, error) {
	selected, err := r.match.Matches(o.Object, o.run.scope)
	if selected && r.exclude != nil {
		var excluded bool
		excluded, err = r.exclude.Matches(o.Object, o.run.scope)
		selected = !excluded
	}
	if err != nil {
		return false, o.Errorf(nil, "%s: %v", r.name, err)
	}
	return selected, nil
}

// share tells how much of class the rule selects, before any object is read.
func (r *rule) share(class match.Class) match.Share {
	selected := r.match.Selects(class)
	if r.exclude == nil {
		return selected
	}
	switch r.exclude.Selects(class) {
	case match.All:
		return match.None
	case match.Some:
		return min(selected, match.Some)
	default:
		return selected
	}
}

func (r *rule) maySelect(class match.Class) bool { return r.share(class) != match.None }

func (r *rule) usesRelease() bool {
	return r.match.UsesRelease() || r.exclude != nil && r.exclude.UsesRelease()
}

// readsBody reports whether the rule may look past the metadata of head.
func (r *rule) readsBody(head *object) bool {
	if !r.maySelect(match.Class{Release: head.run.scope.Release, Kind: head.Kind}) {
		return false
	}
	if r.match.ReadsBody() || r.exclude != nil && r.exclude.ReadsBody() {
		return true
	}
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.readsBody != nil && s.readsBody(head) })
}
