package yamledit

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// step says what becomes of one entry of a collection: it is added (old is
// nil), removed (entry is nil) or kept. An entry is a key and value, or an item.
type step struct{ old, entry []*Node }

func (s step) kept() bool { return s.old != nil && s.entry != nil }

// align pairs the entries of n with those of old: keys by pointer, items by position.
func align(old, n *Node) []step {
	type identity struct {
		key          *Node
		line, column int
	}
	size := stride(old)
	identify := func(first *Node) identity {
		if size == 2 {
			return identity{key: first}
		}
		return identity{line: first.Line, column: first.Column}
	}
	var index map[identity]int
	steps := make([]step, 0, len(n.Content)/size)
	next := 0
	removeUpTo := func(end int) {
		for ; next < end; next += size {
			steps = append(steps, step{old: old.Content[next : next+size]})
		}
	}
	for entry := range slices.Chunk(n.Content, size) {
		id, at := identify(entry[0]), -1
		switch {
		case next == len(old.Content) || entry[0].Line == 0:
		case identify(old.Content[next]) == id:
			at = next
		default:
			if index == nil {
				index = map[identity]int{}
				for i := 0; i < len(old.Content); i += size {
					index[identify(old.Content[i])] = i
				}
			}
			if i, found := index[id]; found && i > next {
				at = i
			}
		}
		if at < 0 {
			steps = append(steps, step{entry: entry})
			continue
		}
		removeUpTo(at)
		steps = append(steps, step{old.Content[at : at+size], entry})
		next += size
	}
	removeUpTo(len(old.Content))
	return steps
}

// edit changes a collection entry by entry. It reports false, having written
// nothing, if the whole of old must be replaced.
func (w *writer) edit(old, n *Node) bool {
	if old.Kind != n.Kind || len(old.Content) == 0 {
		return false
	}
	steps := align(old, n)
	if !slices.ContainsFunc(steps, step.kept) {
		return false
	}
	flow := old.Style&yaml.FlowStyle != 0
	if flow && !w.isBracketed(old) {
		return false
	}
	w.markStale(old)
	w.unsure = w.unsure || w.at(w.firstEntry(old)) == '?'
	if flow {
		w.editFlow(old, steps)
	} else {
		w.editBlock(old, steps)
	}
	return true
}

// firstEntry is the offset of the first key or dash of a block collection.
func (w *writer) firstEntry(n *Node) int {
	start, _ := w.content(n)
	return start
}

func (w *writer) editBlock(old *Node, steps []step) {
	first := w.firstEntry(old)
	column := w.column(first)
	if old.Kind == yaml.MappingNode {
		defer func(step int) { w.step = step }(w.step)
		w.adoptStep(old, column)
	}
	// In "- key: value" the first entry shares its line with the parent's dash.
	_, ownLine := w.indentation(first)
	var previous []*Node // the last old entry passed
	startOf := func() int {
		if previous == nil {
			return first
		}
		return w.nextToken(w.entryEnd(previous))
	}
	begun := !ownLine && !steps[0].kept()
	if begun {
		w.keep(first)
	}
	for _, s := range steps {
		switch {
		case s.kept():
			if begun {
				w.drop(startOf())
				if begun = false; w.atLineStart() {
					w.indent(column)
				}
			}
			w.entryOf(old, s.old, s.entry)
		case s.entry == nil:
			w.remove(s.old, startOf(), begun)
		default:
			switch {
			case begun:
				w.unsure = true
			case previous == nil:
				w.keep(max(w.done, first-column))
			default:
				w.finishLine(w.entryEnd(previous))
			}
			if w.atLineStart() {
				w.indent(column)
			}
			w.entry(s.entry, column)
			continue
		}
		previous = s.old
	}
}

// adoptStep indents new levels as the map m indents its first child map.
func (w *writer) adoptStep(m *Node, column int) {
	for i := 1; i < len(m.Content); i += 2 {
		if child := m.Content[i]; child.Kind == yaml.MappingNode && child.Style == 0 && child.Anchor == "" {
			if step := child.Column - 1 - column; step > 0 && step < 10 {
				w.step = step
			}
			return
		}
	}
}

func (w *writer) remove(entry []*Node, start int, begun bool) {
	w.unsure = true
	for _, n := range entry {
		w.invalidate(n)
	}
	if !begun {
		w.keep(start - w.column(start))
	}
	w.drop(w.nextLine(w.entryEnd(entry)))
	if w.cautious {
		w.dropIndentation()
	}
}

// dropIndentation keeps a block scalar from taking in the blank lines and the
// comment that now follow it.
func (w *writer) dropIndentation() {
	i := w.done
	for ; w.blankAt(i) > 0; i += w.blankAt(i) {
		if size := w.breakAt(i); size > 0 {
			w.drop(i + size)
		}
	}
	if w.at(i) == '#' {
		w.drop(i)
	}
}

func (w *writer) editFlow(old *Node, steps []step) {
	w.unsure = true
	open, _ := w.content(old)
	w.keep(w.nextToken(open + 1))
	written := false
	for _, s := range steps {
		switch {
		case s.entry == nil:
			for _, n := range s.old {
				w.invalidate(n)
			}
			w.drop(w.entryEnd(s.old))
			continue
		case s.old == nil:
			if written {
				w.write(", ")
			}
			w.flowEntry(s.entry)
		default:
			w.separate(written, w.start(s.old[0]))
			w.entryOf(old, s.old, s.entry)
			end := w.entryEnd(s.old)
			if w.at(end-1) == ':' { // "key:," would be one word
				end += w.blankAt(end)
			}
			w.keep(max(w.done, end))
		}
		written = true
	}
}

// separate moves to the flow entry at start, leaving a comma before it only if
// an entry has been written.
func (w *writer) separate(written bool, start int) {
	switch hasComma := w.at(w.nextToken(w.done)) == ','; {
	case written && !hasComma:
		w.write(", ")
	case !written && hasComma:
		w.drop(start)
	}
}
