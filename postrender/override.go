package postrender

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Override adds the top-level stamps of stronger to r. They win over every
// stamp of the same key in r, those of its rules included.
func (r Rules) Override(stronger Rules) Rules {
	r.Rules = slices.Clone(r.Rules)
	for i := range r.Rules {
		rule := &r.Rules[i]
		rule.Labels = without(rule.Labels, stronger.Labels)
		rule.Annotations = without(rule.Annotations, stronger.Annotations, stronger.VolatileAnnotations)
	}
	r.pinnedLabels = union(r.pinnedLabels, stronger.Labels)
	r.pinnedAnnotations = union(without(r.pinnedAnnotations, stronger.VolatileAnnotations), stronger.Annotations)
	r.overrideStamps(stronger)
	return r
}

// overrideStamps gives r new maps, because a caller may share its old ones.
func (r *Rules) overrideStamps(stronger Rules) {
	r.Labels = union(r.Labels, stronger.Labels)
	r.Annotations = union(without(r.Annotations, stronger.VolatileAnnotations), stronger.Annotations)
	r.VolatileAnnotations = union(without(r.VolatileAnnotations, stronger.Annotations), stronger.VolatileAnnotations)
}

// AnnotationKeys lists the keys of the ordinary annotations that r writes on objects.
func (r Rules) AnnotationKeys() []string {
	all := Annotations{}
	maps.Copy(all, r.Annotations)
	for _, rule := range r.Rules {
		maps.Copy(all, rule.Annotations)
	}
	return slices.Sorted(maps.Keys(all))
}

func (r Rules) validateStamps() error {
	for _, key := range r.AnnotationKeys() {
		if _, both := r.VolatileAnnotations[key]; both {
			return fmt.Errorf("annotation %q is both volatile and not; keep one", key)
		}
	}
	size := 0
	for key, value := range union(r.Annotations, r.VolatileAnnotations) {
		size += len(key) + len(value)
	}
	return cmp.Or(checkAll(r.Labels), checkAll(r.Annotations), checkAll(r.VolatileAnnotations), checkAnnotationSize(size))
}

// union returns a new map, or nil if it would be empty.
func union[M ~map[string]string](weaker, stronger M) M {
	if len(weaker)+len(stronger) == 0 {
		return nil
	}
	out := make(M, len(weaker)+len(stronger))
	maps.Copy(out, weaker)
	maps.Copy(out, stronger)
	return out
}

func without[M ~map[string]string](m M, others ...M) M {
	m = maps.Clone(m)
	for _, other := range others {
		for key := range other {
			delete(m, key)
		}
	}
	return m
}
