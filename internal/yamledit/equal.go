package yamledit

import (
	"slices"
	"strings"
)

// Equal reports whether a and b are the same JSON value.
func Equal(a, b *Node) bool {
	a, b = Resolve(a), Resolve(b)
	if a == b {
		return true
	}
	if a == nil || b == nil {
		return TypeOf(a) == TypeOf(b)
	}
	switch {
	case a.Kind != b.Kind:
		return false
	case a.Kind == scalarNode:
		return sameSpelling(a, b) || TypeOf(a) == TypeOf(b) && Text(a) == Text(b)
	case a.Kind == listNode:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	}
	if aligned, equal := equalInOrder(a.Content, b.Content); aligned {
		return equal
	}
	return slices.EqualFunc(SortedEntries(a), SortedEntries(b), func(x, y Entry) bool {
		return x.Name == y.Name && Equal(x.Value, y.Value)
	})
}

func sameSpelling(a, b *Node) bool {
	bothScalars := a.Kind == scalarNode && b.Kind == scalarNode
	return bothScalars && a.Value == b.Value && a.Style == b.Style && a.Tag == b.Tag
}

// equalInOrder compares maps that have the same keys in the same order, which
// is usual and needs no allocation.
func equalInOrder(a, b []*Node) (aligned, equal bool) {
	if len(a) != len(b) {
		return false, false
	}
	for i := 0; i < len(a); i += 2 {
		sameName := sameSpelling(a[i], b[i]) || KeyName(a[i]) == KeyName(b[i])
		if !sameName || isMerge(a[i]) || isMerge(b[i]) {
			return false, false
		}
	}
	for i := len(a) - 1; i > 0; i -= 2 {
		if !Equal(a[i], b[i]) {
			// The difference is void if a later key overrides this one.
			overridden := Get(newMap(a[i+1:]), KeyName(a[i-1])) != nil
			return !overridden, false
		}
	}
	return true, true
}

// SortedEntries is [Entries] ordered by name.
func SortedEntries(m *Node) []Entry {
	entries := Entries(m)
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}
