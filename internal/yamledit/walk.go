package yamledit

import (
	"maps"
	"slices"
)

// Changes lists the paths at which after differs from before.
func Changes(before, after *Node) []Path { return appendChanges(nil, nil, before, after) }

func appendChanges(out []Path, at Path, before, after *Node) []Path {
	if (before == nil) == (after == nil) && Equal(before, after) {
		return out
	}
	gainsKeys := TypeOf(before) == Null && TypeOf(after) == Map && hasEntries(after)
	switch {
	case gainsKeys, TypeOf(before) == Map && TypeOf(after) == Map:
		old := ByName(before)
		for _, e := range Entries(after) {
			if old[e.Name] != e.Value {
				out = appendChanges(out, at.Key(e.Name), old[e.Name], e.Value)
			}
			delete(old, e.Name)
		}
		for _, name := range slices.Sorted(maps.Keys(old)) {
			out = append(out, at.Key(name))
		}
	case TypeOf(before) == List && TypeOf(after) == List && len(Items(before)) == len(Items(after)):
		for i, item := range Items(after) {
			out = appendChanges(out, at.Index(i), Items(before)[i], item)
		}
	default:
		out = append(out, at)
	}
	return out
}

// Walk returns n with each value replaced by what visit returns for it,
// children first. key is the key that holds the value or, for a list item, "".
func Walk(n *Node, visit func(key string, n *Node) *Node) *Node { return walk("", n, visit) }

func walk(key string, n *Node, visit func(string, *Node) *Node) *Node {
	parent := Resolve(n)
	size := stride(parent)
	var content []*Node // copied at the first change
	for i := size - 1; i < len(parent.Content); i += size {
		childKey := ""
		if parent.Kind == mapNode {
			childKey = Resolve(parent.Content[i-1]).Value
		}
		old := parent.Content[i]
		child := walk(childKey, old, visit)
		if child == old {
			continue
		}
		if content == nil {
			content = slices.Clone(parent.Content)
		}
		content[i] = InPlaceOf(old, child)
	}
	if content != nil {
		n = withContent(n, parent.Kind, content)
	}
	return visit(key, n)
}
