package postrender

import (
	"fmt"
	"reflect"
	"slices"
)

// An edit copies the map that it changes, so a thousand rules that each add a
// label would take quadratic time. Neighbours that can run as one rule do.

// stampKey is the key of a rule that does nothing but stamp one map.
type stampKey int

const (
	notOnlyStamps stampKey = iota
	labelsKey
	annotationsKey
	podLabelsKey
	podAnnotationsKey
)

// onlyStamps returns r's stamps and their key, if r has no other edit.
func (r Rule) onlyStamps() (stampKey, map[string]string) {
	edits := r
	edits.Match = nil
	edits.Exclude = nil
	edits.origin = ""
	switch {
	case reflect.DeepEqual(edits, Rule{Labels: r.Labels}):
		return labelsKey, r.Labels
	case reflect.DeepEqual(edits, Rule{Annotations: r.Annotations}):
		return annotationsKey, r.Annotations
	case reflect.DeepEqual(edits, Rule{PodLabels: r.PodLabels}):
		return podLabelsKey, r.PodLabels
	case reflect.DeepEqual(edits, Rule{PodAnnotations: r.PodAnnotations}):
		return podAnnotationsKey, r.PodAnnotations
	}
	return notOnlyStamps, nil
}

func (key stampKey) transform(all []stamp) transform {
	switch key {
	case labelsKey:
		return stamps{labels: all}
	case annotationsKey:
		return stamps{annotations: all}
	case podLabelsKey:
		return podStamps{stamps: stamps{labels: all}}
	default:
		return podStamps{stamps: stamps{annotations: all}}
	}
}

// seesStamps reports whether a stamp could change what m selects. An annotation can make a hook.
func seesStamps(m *Match) bool {
	if m == nil {
		return false
	}
	if m.Labels != "" || m.Annotations != "" || m.Fields != nil || m.Hook != nil {
		return true
	}
	return slices.ContainsFunc(m.AnyOf, func(item Match) bool { return seesStamps(&item) })
}

// canJoin reports whether two rules stamp the same map of the same objects, and do no more.
func canJoin(a, b *Rule) bool {
	keyOfA, _ := a.onlyStamps()
	keyOfB, _ := b.onlyStamps()
	if keyOfA == notOnlyStamps || keyOfA != keyOfB || seesStamps(a.Match) || seesStamps(a.Exclude) {
		return false
	}
	return reflect.DeepEqual(a.Match, b.Match) && reflect.DeepEqual(a.Exclude, b.Exclude)
}

// joinStampRules makes one rule of each run of rules that can join. The stamps keep their order.
func joinStampRules(rules []rule) []rule {
	var joined []rule
	for len(rules) > 0 {
		size := 1
		for size < len(rules) && canJoin(rules[0].source, rules[size].source) {
			size++
		}
		joined = append(joined, asOneRule(rules[:size]))
		rules = rules[size:]
	}
	return joined
}

func asOneRule(rules []rule) rule {
	one := rules[0]
	if len(rules) == 1 {
		return one
	}
	var all []stamp
	for _, r := range rules {
		_, values := r.source.onlyStamps()
		all = append(all, sorted(values)...)
	}
	key, _ := one.source.onlyStamps()
	one.steps = []step{stepOf(key.transform(all))}
	one.name = fmt.Sprintf("%s to %s", one.name, rules[len(rules)-1].name)
	return one
}
