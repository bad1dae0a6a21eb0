package fieldpath

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// placeholder stands for a removed item of a list, so that the others keep their index.
const placeholder = "(ignored)"

// Remove returns two versions of an object without the values that the paths
// name. Either may be nil. A map or list that held only such values goes too,
// unless the other version has something else there.
func (s Set) Remove(before, after *node) (_, _ *node) {
	r := remover{hollow: map[*node]bool{}, gaps: map[*node]bool{}}
	before = r.remove(s, before)
	after = r.remove(s, after)
	if len(r.hollow)+len(r.gaps) == 0 {
		return before, after
	}
	return r.tidy(before, after)
}

type remover struct {
	// hollow are the maps and lists that held nothing but removed values.
	hollow map[*node]bool
	// gaps are the placeholders.
	gaps map[*node]bool
}

func (r remover) remove(paths Set, n *node) *node {
	if len(paths) == 0 {
		return n
	}
	switch yamledit.TypeOf(n) {
	case yamledit.Map:
		return r.removeFromMap(paths, n)
	case yamledit.List:
		return r.removeFromList(paths, n)
	case yamledit.String:
		return paths.removeFromText(n)
	}
	return n
}

func (r remover) removeFromMap(paths Set, m *node) *node {
	siblings := yamledit.ByName(m)
	editor := yamledit.EditMap(m)
	holdsMore := false
	for _, e := range yamledit.Entries(m) {
		rests := paths.below(func(p Path) []Path { return p.intoKey(e.Name, siblings) })
		if rests.arrived() {
			editor.Remove(e.Name)
			continue
		}
		value := r.remove(rests, e.Value)
		editor.Set(e.Name, value)
		holdsMore = holdsMore || !r.hollow[value]
	}
	edited := editor.Node()
	if edited != m && !holdsMore {
		r.hollow[edited] = true
	}
	return edited
}

func (r remover) removeFromList(paths Set, list *node) *node {
	holdsMore := false
	items := slices.Clone(yamledit.Items(list))
	for i, item := range items {
		rests := paths.below(func(p Path) []Path { return p.intoItem(i, item) })
		if rests.arrived() {
			items[i] = yamledit.InPlaceOf(item, yamledit.NewString(placeholder))
			r.gaps[items[i]] = true
			continue
		}
		items[i] = yamledit.InPlaceOf(item, r.remove(rests, item))
		holdsMore = true
	}
	edited := yamledit.WithItems(list, items)
	if edited != list && !holdsMore {
		r.hollow[edited] = true
	}
	return edited
}

// tidy drops the traces of removal that would show as a difference.
func (r remover) tidy(before, after *node) (_, _ *node) {
	switch {
	case before == after:
		return before, after
	case yamledit.TypeOf(before) == yamledit.Map || yamledit.TypeOf(after) == yamledit.Map:
		return r.tidyMaps(before, after)
	case yamledit.TypeOf(before) == yamledit.List && yamledit.TypeOf(after) == yamledit.List:
		return r.tidyLists(before, after)
	}
	return before, after
}

func (r remover) tidyMaps(before, after *node) (_, _ *node) {
	left, right := yamledit.EditMap(before), yamledit.EditMap(after)
	seen := map[string]bool{}
	for _, e := range slices.Concat(yamledit.Entries(before), yamledit.Entries(after)) {
		if seen[e.Name] {
			continue
		}
		seen[e.Name] = true
		a, b := left.Get(e.Name), right.Get(e.Name)
		if r.hollow[a] && r.isNothing(b) || r.hollow[b] && r.isNothing(a) {
			left.Remove(e.Name)
			right.Remove(e.Name)
			continue
		}
		tidyA, tidyB := r.tidy(a, b)
		if tidyA != a {
			left.Set(e.Name, tidyA)
		}
		if tidyB != b {
			right.Set(e.Name, tidyB)
		}
	}
	return left.Node(), right.Node()
}

func (r remover) isNothing(n *node) bool {
	switch yamledit.TypeOf(n) {
	case yamledit.Null:
		return true
	case yamledit.Map, yamledit.List:
		return r.hollow[n] || len(n.Content) == 0
	}
	return false
}

func (r remover) tidyLists(before, after *node) (_, _ *node) {
	left := slices.Clone(yamledit.Items(before))
	right := slices.Clone(yamledit.Items(after))
	if !slices.Equal(r.gapsIn(left), r.gapsIn(right)) {
		isGap := func(item *node) bool { return r.gaps[item] }
		left = slices.DeleteFunc(left, isGap)
		right = slices.DeleteFunc(right, isGap)
	}
	for i := range min(len(left), len(right)) {
		a, b := r.tidy(left[i], right[i])
		left[i] = yamledit.InPlaceOf(left[i], a)
		right[i] = yamledit.InPlaceOf(right[i], b)
	}
	return yamledit.WithItems(before, left), yamledit.WithItems(after, right)
}

func (r remover) gapsIn(items []*node) []int {
	var indexes []int
	for i, item := range items {
		if r.gaps[item] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
