package postrender

import (
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/match"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// This file makes an added object come once. A stream that has been through
// the rules before holds it already, and nothing on it says so.

// plannedAddition is an object that a run will add if its rule turns out to apply.
type plannedAddition struct {
	addition
	rule int
	// forms are the object as declared and, unless they delete it, as the later rules leave it.
	forms []*manifest.Object
}

type objectName struct{ group, kind, name string }

func nameOf(o *manifest.Object) objectName {
	return objectName{group: o.Group(), kind: o.Kind, name: o.Name()}
}

type plannedAdditions struct {
	inOrder []*plannedAddition
	byName  map[objectName][]*plannedAddition
}

// namesake is an object of the input that has the name of a planned one.
type namesake struct {
	of *plannedAddition
	// clash is the error that the two differ, or nil if they are the same.
	clash error
}

func (r *run) planAdditions() {
	plan := plannedAdditions{byName: map[objectName][]*plannedAddition{}}
	for i, rule := range r.rules {
		if !rule.maySelect(match.Class{Release: r.scope.Release}) {
			continue
		}
		for _, added := range rule.adds {
			planned := &plannedAddition{addition: added, rule: i}
			planned.forms = r.formsOf(planned)
			plan.inOrder = append(plan.inOrder, planned)
			for _, form := range planned.forms {
				if name := nameOf(form); !slices.Contains(plan.byName[name], planned) {
					plan.byName[name] = append(plan.byName[name], planned)
				}
			}
		}
	}
	r.planned = plan
}

// formsOf tries the rules on a copy, in a run whose outcomes do not count.
func (r *run) formsOf(planned *plannedAddition) []*manifest.Object {
	trial := *r
	trial.outcomes = make([]outcome, len(r.rules))
	trial.stamping = &outcome{}
	o := &object{Object: new(*planned.Object), run: &trial, found: &findings{}, addedBy: planned}
	if err := o.applyEdits(); err != nil || o.Node == nil { // the real run reports the error
		return []*manifest.Object{planned.Object}
	}
	return []*manifest.Object{planned.Object, o.Object}
}

// namedLike returns the planned objects that Helm could not tell from o.
func (p plannedAdditions) namedLike(o *object) []*plannedAddition {
	if len(p.inOrder) == 0 {
		return nil
	}
	var alike []*plannedAddition
	for _, planned := range p.byName[nameOf(o.Object)] {
		inNamespace := slices.ContainsFunc(planned.forms, func(form *manifest.Object) bool {
			return mayBeOneNamespace(o.namespace(), o.run.scope.NamespaceOf(form))
		})
		if inNamespace {
			alike = append(alike, planned)
		}
	}
	return alike
}

// recognizeAddition marks an object of the input that an earlier pass has added.
func (o *object) recognizeAddition() {
	for _, planned := range o.run.planned.namedLike(o) {
		if o.addedBy == nil && planned.isSameAs(o.Object) {
			o.addedBy = planned
		}
	}
}

// noteNamesakes runs after the rules, which may have deleted or renamed the chart's object.
func (o *object) noteNamesakes() {
	for _, planned := range o.run.planned.namedLike(o) {
		found := namesake{of: planned}
		if o.addedBy == nil {
			found.clash = o.Errorf(nil, "%s adds a different object of this name; rename one, or delete the chart's with a patch in an earlier rule", o.run.rules[planned.rule].name)
		} else if o.addedBy != planned {
			continue
		}
		o.found.namesakes = append(o.found.namesakes, found)
	}
}

// isMissing reports whether planned is neither in the input nor added by an earlier rule.
func (r *run) isMissing(planned *plannedAddition, inInput []namesake) (bool, error) {
	for _, n := range inInput {
		if n.clash != nil {
			return false, n.clash
		}
	}
	earlier := r.earlierNamesake(planned)
	if earlier == nil {
		return len(inInput) == 0, nil
	}
	if !yamledit.Equal(earlier.Node, planned.Node) {
		return false, fmt.Errorf("%s adds %s, and so does %s", r.rules[planned.rule].name, planned.Object, r.rules[earlier.rule].name)
	}
	return false, nil
}

// earlierNamesake returns an object of planned's name that is added before it and stays, or nil.
func (r *run) earlierNamesake(planned *plannedAddition) *plannedAddition {
	for _, other := range r.planned.namedLike(&object{Object: planned.Object, run: r}) {
		if other == planned {
			break
		}
		if r.isDue(other) && !other.isDeletedLater() {
			return other
		}
	}
	return nil
}

func (p *plannedAddition) isDeletedLater() bool { return len(p.forms) == 1 }

// isSameAs allows o more labels and annotations, as another pass may have had other stamps.
func (p *plannedAddition) isSameAs(o *manifest.Object) bool {
	return slices.ContainsFunc(p.forms, func(form *manifest.Object) bool {
		for _, field := range []string{"labels", "annotations"} {
			for _, declared := range yamledit.Entries(yamledit.Get(p.Node, "metadata", field)) {
				keys := []string{"metadata", field, declared.Name}
				if !yamledit.Equal(yamledit.Get(o.Node, keys...), yamledit.Get(form.Node, keys...)) {
					return false
				}
			}
		}
		return o.IsHook() == form.IsHook() && yamledit.Equal(withoutStamps(o.Node), withoutStamps(form.Node))
	})
}

// withoutStamps drops the labels and annotations of an object and of its templates.
func withoutStamps(root *yamledit.Node) *yamledit.Node {
	return yamledit.Walk(root, func(_ string, n *yamledit.Node) *yamledit.Node {
		metadata := yamledit.Get(n, "metadata")
		if yamledit.TypeOf(metadata) != yamledit.Map {
			return n
		}
		rest := yamledit.WithoutKeys(metadata, "labels", "annotations")
		if len(yamledit.Entries(rest)) == 0 {
			return yamledit.Without(n, "metadata")
		}
		return yamledit.With(n, "metadata", rest)
	})
}
