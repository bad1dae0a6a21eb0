package compare

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

type node = yamledit.Node

// volatileKeys returns the annotations that either side lists as volatile.
func (p pair) volatileKeys() []string {
	var keys []string
	for _, r := range [...]*resource.Resource{p.deployed, p.next} {
		if r != nil {
			keys = append(keys, r.Object.VolatileKeys()...)
		}
	}
	return keys
}

// values returns the two sides without volatile annotations. A missing side is nil.
func (o Options) values(p pair) (before, after *node) {
	keys := p.volatileKeys()
	stable := func(r *resource.Resource) *node {
		if r == nil {
			return nil
		}
		object := r.Object
		object.DropVolatile(keys, o.Stamped)
		return object.Node
	}
	return stable(p.deployed), stable(p.next)
}

// equal reports whether Kubernetes reads the two sides as the same object.
func (o Options) equal(p pair) bool {
	before, after := o.values(p)
	before = withEmptiesOf(before, after)
	if p.next.APIVersion == "v1" && p.next.Kind == "Secret" {
		a, b := readSecret(before), readSecret(after)
		return yamledit.Equal(a.rest, b.rest) && slices.EqualFunc(a.data, b.data, func(x, y datum) bool {
			return x.key == y.key && x.equal(y)
		})
	}
	return yamledit.Equal(before, after)
}

// withEmptiesOf returns n with no labels, or no annotations, spelled as like
// spells it: absent, null or {}. Helm 4 turns one into another.
func withEmptiesOf(n, like *node) *node {
	if n == nil || like == nil {
		return n
	}
	for _, field := range [...]string{"labels", "annotations"} {
		have, want := yamledit.Get(n, "metadata", field), yamledit.Get(like, "metadata", field)
		if isEmpty(have) && isEmpty(want) && (have != nil || want != nil) {
			n = yamledit.With(n, "metadata", withOrWithout(yamledit.Get(n, "metadata"), field, want))
		}
	}
	return n
}

// withOrWithout sets key in m, or removes it if value is nil.
func withOrWithout(m *node, key string, value *node) *node {
	if value == nil {
		return yamledit.Without(m, key)
	}
	return yamledit.With(m, key, value)
}

// isEmpty reports whether n is absent, null or {}.
func isEmpty(n *node) bool {
	t := yamledit.TypeOf(n)
	return t == yamledit.Null || t == yamledit.Map && len(yamledit.Resolve(n).Content) == 0
}

// mapLeaves returns n with each scalar replaced by what edit makes of it and
// of the value in the same place in other, which is nil if there is none.
// It passes over the nodes that the two share.
func mapLeaves(n, other *node, edit func(leaf, other *node) *node) *node {
	if n == nil || n == other {
		return n
	}
	switch yamledit.TypeOf(n) {
	case yamledit.Map:
		others := yamledit.ByName(other)
		entries, edited := yamledit.Entries(n), false
		for i, e := range entries {
			entries[i].Value = mapLeaves(e.Value, others[e.Name], edit)
			edited = edited || entries[i].Value != e.Value
		}
		if !edited {
			return n // with its merge keys
		}
		return yamledit.WithEntries(n, entries)
	case yamledit.List:
		list, _ := yamledit.MapItems(n, func(i int, item *node) (*node, error) {
			return mapLeaves(item, itemAt(other, i), edit), nil
		})
		return list
	}
	return edit(n, other)
}

func itemAt(list *node, i int) *node {
	if items := yamledit.Items(list); i < len(items) {
		return items[i]
	}
	return nil
}
