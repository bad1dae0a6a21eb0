package yamledit

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
	"go.yaml.in/yaml/v3"
)

// Assign returns a node equal to want that keeps every part of old which is
// right already. Rewriting with it touches only the values that differ.
func Assign(old, want *Node) *Node {
	switch {
	case old == nil:
		return want
	case Equal(old, want):
		return old
	case TypeOf(old) != TypeOf(want):
		return want
	case TypeOf(want) == Map:
		return assignMap(old, want)
	case TypeOf(want) == List:
		return assignList(old, want)
	case TypeOf(want) == String && (IsBlock(old) || !IsBlock(want)):
		return NewString(Text(want))
	}
	return want
}

// assignMap keeps the order of old. A new key follows the key that it follows in want.
func assignMap(old, want *Node) *Node {
	oldEntries := Entries(old)
	if content := Resolve(old).Content; len(content) != 2*len(oldEntries) || slices.ContainsFunc(content, isMerge) {
		return assignKeys(old, want)
	}
	known := make(map[string]bool, len(oldEntries))
	for _, e := range oldEntries {
		known[e.Name] = true
	}
	values := map[string]*Node{}
	followers := map[string][]Entry{}
	var entries []Entry
	var previous *string
	for _, e := range Entries(want) {
		switch {
		case known[e.Name]:
			values[e.Name], previous = e.Value, &e.Name
		case previous == nil:
			entries = append(entries, e)
		default:
			followers[*previous] = append(followers[*previous], e)
		}
	}
	for _, e := range oldEntries {
		if value, kept := values[e.Name]; kept {
			e.Value = Assign(e.Value, value)
			entries = append(append(entries, e), followers[e.Name]...)
		}
	}
	return WithEntries(old, entries)
}

// assignKeys puts new keys last, and leaves merge keys and overridden keys in the text.
func assignKeys(m, want *Node) *Node {
	e := EditMap(m)
	wanted := ByName(want)
	for _, entry := range Entries(m) {
		if wanted[entry.Name] == nil {
			e.Remove(entry.Name)
		}
	}
	for _, entry := range Entries(want) {
		e.Set(entry.Name, Assign(e.Get(entry.Name), entry.Value))
	}
	return e.Node()
}

func assignList(old, want *Node) *Node {
	from, to := Items(old), Items(want)
	items := make([]*Node, 0, len(to))
	// Equal items pair up first, then items of one name, then the rest in order.
	pair(from, to, []func(*Node) string{valueOf, nameOf}, func(old, want *Node) {
		if old == nil {
			items = append(items, Unplaced(want))
		} else {
			items = append(items, InPlaceOf(old, Assign(old, want)))
		}
	})
	return WithItems(old, items)
}

func valueOf(n *Node) string { return string(JSON(n)) }

func nameOf(n *Node) string { return Text(Get(n, "name")) }

// pair calls emit for each item of to, with its partner in from or nil.
func pair(from, to []*Node, identities []func(*Node) string, emit func(old, want *Node)) {
	if len(identities) == 0 || len(from) == 0 {
		for i, want := range to {
			if i < len(from) {
				emit(from[i], want)
			} else {
				emit(nil, want)
			}
		}
		return
	}
	var i, j int
	for _, d := range lcs.DiffLines(identify(from, identities[0]), identify(to, identities[0])) {
		for ; i < d.Start; i, j = i+1, j+1 {
			emit(from[i], to[j])
		}
		pair(from[d.Start:d.End], to[d.ReplStart:d.ReplEnd], identities[1:], emit)
		i, j = d.End, d.ReplEnd
	}
	for ; j < len(to); i, j = i+1, j+1 {
		emit(from[i], to[j])
	}
}

func identify(items []*Node, identity func(*Node) string) []string {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = identity(item)
	}
	return ids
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
	return withContent(list, yaml.SequenceNode, slices.Insert(slices.Clone(Items(list)), i, Unplaced(item)))
}
