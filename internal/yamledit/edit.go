package yamledit

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// With returns m with key set to value. Anything but a map counts as an empty one.
func With(m *Node, key string, value *Node) *Node {
	old, index := find(m, key)
	if old != nil && Resolve(old) == Resolve(value) {
		return m
	}
	var content []*Node
	if TypeOf(m) == Map {
		content = slices.Clip(Resolve(m).Content) // so that append copies
	}
	switch {
	case old == nil:
		content = append(content, NewString(key), value)
	case index == inherited:
		e := EditMap(m)
		e.Set(key, value)
		return e.Node()
	default:
		content = slices.Clone(content)
		content[index] = value
	}
	return withContent(m, mapNode, content)
}

// WithString returns m with key set to the string s, and m itself if it is already.
func WithString(m *Node, key, s string) *Node {
	if isString(Get(m, key), s) {
		return m
	}
	return With(m, key, NewString(s))
}

func isString(n *Node, s string) bool { return TypeOf(n) == String && Text(n) == s }

// MapValues returns m with each value replaced by what edit returns for it.
func MapValues(m *Node, edit func(value *Node) *Node) *Node {
	if TypeOf(m) != Map {
		return m
	}
	content := slices.Clone(Resolve(m).Content)
	for i := 1; i < len(content); i += 2 {
		if !isMerge(content[i-1]) {
			content[i] = edit(content[i])
		}
	}
	m = withContent(m, mapNode, content)
	if !slices.ContainsFunc(content, isMerge) {
		return m
	}
	e := EditMap(m)
	for _, entry := range Entries(m) {
		if e.current[entry.Name].index == inherited {
			e.Set(entry.Name, edit(entry.Value))
		}
	}
	return e.Node()
}

// WithPath is [With] for a key below other keys, which it creates if need be.
// With no keys it returns value.
func WithPath(m *Node, keys []string, value *Node) *Node {
	if len(keys) == 0 {
		return value
	}
	return With(m, keys[0], WithPath(Get(m, keys[0]), keys[1:], value))
}

// Without returns m without key.
func Without(m *Node, key string) *Node {
	if Get(m, key) == nil {
		return m
	}
	return WithoutKeys(m, key)
}

// WithEntries returns m holding just entries. An entry needs no Key.
func WithEntries(m *Node, entries []Entry) *Node {
	content := make([]*Node, 0, 2*len(entries))
	for _, e := range entries {
		if e.Key == nil {
			e.Key = NewString(e.Name)
		}
		content = append(content, e.Key, e.Value)
	}
	return withContent(m, mapNode, content)
}

// WithItems returns list holding just items. Pass an item that replaces
// another through [InPlaceOf].
func WithItems(list *Node, items []*Node) *Node {
	return withContent(list, listNode, items)
}

// MapItems returns list with each item replaced by what edit returns for it.
// An item for which edit returns nil is dropped.
func MapItems(list *Node, edit func(i int, item *Node) (*Node, error)) (*Node, error) {
	if TypeOf(list) != List {
		return list, nil
	}
	items := make([]*Node, 0, len(Items(list)))
	for i, old := range Items(list) {
		item, err := edit(i, old)
		if err != nil {
			return nil, err
		}
		if item != nil {
			items = append(items, InPlaceOf(old, item))
		}
	}
	return WithItems(list, items), nil
}

// InPlaceOf returns n as the successor of the list item old, so that
// [Doc.Rewrite] edits the text of old and keeps its comments.
func InPlaceOf(old, n *Node) *Node {
	if Resolve(old) == Resolve(n) {
		return old
	}
	placed := *n
	placed.Line, placed.Column = old.Line, old.Column
	return &placed
}

func newMap(content []*Node) *Node { return &Node{Kind: mapNode, Content: content} }

func withContent(n *Node, kind yaml.Kind, content []*Node) *Node {
	old := Resolve(n)
	if old == nil || old.Kind != kind {
		return &Node{Kind: kind, Content: content}
	}
	if slices.Equal(old.Content, content) {
		return n
	}
	out := *old
	out.Content = content
	if len(old.Content) == 0 {
		out.Style = 0 // {} is no wish for flow style
	}
	return &out
}

// Unplaced returns n as a new list item. It hides the position that n has
// elsewhere, by which [Doc.Rewrite] would take it for an old one.
func Unplaced(n *Node) *Node {
	out := *Resolve(n)
	out.Line, out.Column = 0, 0
	return &out
}

// Inserted returns list with item added at index i.
func Inserted(list *Node, i int, item *Node) *Node {
	items := Items(list)
	return WithItems(list, slices.Concat(items[:i], []*Node{Unplaced(item)}, items[i:]))
}
