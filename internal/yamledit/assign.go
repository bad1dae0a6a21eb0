package yamledit

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Assign returns a node equal to want that keeps every part of old which is
// right already. Rewriting with it touches only the values that differ.
func Assign(old, want *Node) *Node {
	want = Resolve(want)
	switch {
	case old == nil:
		return want
	case Equal(old, want):
		return old
	case TypeOf(old) != TypeOf(want):
		return withCommentsOf(old, want)
	case TypeOf(want) == Map:
		return assignMap(old, want)
	case TypeOf(want) == List:
		return assignList(old, want)
	case TypeOf(want) == String && (IsBlock(old) || !IsBlock(want)):
		return withCommentsOf(old, NewString(Text(want)))
	}
	return withCommentsOf(old, want)
}

// withCommentsOf matters to those who encode the nodes with kyaml. A splice leaves comments where they are.
func withCommentsOf(old, n *Node) *Node {
	if n == nil || n.Kind != scalarNode || old.HeadComment == "" && old.LineComment == "" {
		return n
	}
	commented := *n
	commented.HeadComment = old.HeadComment
	commented.LineComment = old.LineComment
	return &commented
}

// assignMap keeps the order of old. A new key follows the key that it follows in want.
func assignMap(old, want *Node) *Node {
	oldEntries := Entries(old)
	written := Resolve(old).Content
	if len(written) != 2*len(oldEntries) || slices.ContainsFunc(written, isMerge) {
		return assignKeys(old, want)
	}
	entries, followers := newEntries(old, want)
	wanted := ByName(want)
	for _, e := range oldEntries {
		if value := wanted[e.Name]; value != nil {
			e.Value = Assign(e.Value, value)
			entries = append(entries, e)
			entries = append(entries, followers[e.Name]...)
		}
	}
	return WithEntries(old, entries)
}

// newEntries returns the entries that only want has: those that come first,
// and the others by the key of old that they follow.
func newEntries(old, want *Node) (first []Entry, followers map[string][]Entry) {
	known := ByName(old)
	followers = map[string][]Entry{}
	var previous *string
	for _, e := range Entries(want) {
		switch {
		case known[e.Name] != nil:
			previous = &e.Name
		case previous == nil:
			first = append(first, e)
		default:
			followers[*previous] = append(followers[*previous], e)
		}
	}
	return first, followers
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

// pair calls emit for each item of to, with its partner in from or nil. Items
// that no identity matches pair up in order.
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
	identity, weaker := identities[0], identities[1:]
	var fromDone, toDone int
	for _, d := range lcs.DiffLines(identify(from, identity), identify(to, identity)) {
		pair(from[fromDone:d.Start], to[toDone:d.ReplStart], nil, emit)
		pair(from[d.Start:d.End], to[d.ReplStart:d.ReplEnd], weaker, emit)
		fromDone, toDone = d.End, d.ReplEnd
	}
	pair(from[fromDone:], to[toDone:], nil, emit)
}

func identify(items []*Node, identity func(*Node) string) []string {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = identity(item)
	}
	return ids
}
