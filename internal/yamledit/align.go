package yamledit

import (
	"iter"
	"slices"
)

// entry is a key and its value, or a list item.
type entry []*Node

// key is nil for a list item.
func (e entry) key() *Node {
	if len(e) == 1 {
		return nil
	}
	return e[0]
}

func (e entry) value() *Node { return e[len(e)-1] }

// stride is the number of nodes in each entry of a collection.
func stride(n *Node) int {
	if n.Kind == mapNode {
		return 2
	}
	return 1
}

// entriesOf yields the entries of a collection as they are written.
func entriesOf(n *Node) iter.Seq[entry] { return slices.Chunk(entry(n.Content), stride(n)) }

func lastEntry(n *Node) entry { return n.Content[len(n.Content)-stride(n):] }

// step says what becomes of one entry of a collection.
type step struct{ old, edited entry }

func (s step) added() bool   { return s.old == nil }
func (s step) removed() bool { return s.edited == nil }
func (s step) kept() bool    { return !s.added() && !s.removed() }

// identity is what an entry keeps through an edit: a map's entry its key node,
// and a list item its position in the text.
type identity struct {
	key          *Node
	line, column int
}

func (e entry) identity() identity {
	if e.key() != nil {
		return identity{key: e.key()}
	}
	return identity{line: e.value().Line, column: e.value().Column}
}

// align pairs the entries of edited with those of old, in order. An entry that
// has moved up counts as added, or those that it passed do.
func align(old, edited *Node) []step {
	a := aligner{old: slices.Collect(entriesOf(old))}
	a.steps = make([]step, 0, len(edited.Content)/stride(edited))
	for e := range entriesOf(edited) {
		partner, found := a.partnerOf(e)
		if !found {
			a.steps = append(a.steps, step{edited: e})
			continue
		}
		a.removeUpTo(partner)
		a.steps = append(a.steps, step{old: a.old[partner], edited: e})
		a.next++
	}
	a.removeUpTo(len(a.old))
	return a.steps
}

type aligner struct {
	old   []entry
	next  int              // the first of old that has no step yet
	index map[identity]int // built only once the entries are out of step
	steps []step
}

func (a *aligner) partnerOf(e entry) (index int, found bool) {
	isNew := e[0].Line == 0
	if isNew || a.next == len(a.old) {
		return 0, false
	}
	if a.old[a.next].identity() == e.identity() {
		return a.next, true
	}
	if a.index == nil {
		a.index = make(map[identity]int, len(a.old))
		for i, old := range a.old {
			a.index[old.identity()] = i
		}
	}
	index, found = a.index[e.identity()]
	return index, found && index > a.next
}

func (a *aligner) removeUpTo(end int) {
	for ; a.next < end; a.next++ {
		a.steps = append(a.steps, step{old: a.old[a.next]})
	}
}
