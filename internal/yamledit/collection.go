package yamledit

import "slices"

// editCollection changes a collection entry by entry. It reports false, having
// written nothing, if the whole of old must be replaced.
func (w *writer) editCollection(old, edited *Node) bool {
	if old.Kind != edited.Kind || len(old.Content) == 0 {
		return false
	}
	steps := w.plan(old, edited)
	if !slices.ContainsFunc(steps, step.kept) || isFlow(old) && !w.isBracketed(old) {
		return false
	}
	w.markEdited(old)
	if isFlow(old) {
		w.editFlow(old, steps)
	} else {
		w.editBlock(old, steps)
	}
	return true
}

func (w *writer) plan(old, edited *Node) []step {
	steps := align(old, edited)
	if len(w.anew) > 0 {
		steps = w.splitAnew(steps)
	}
	// To end the text's last line would add a line break to a block scalar there.
	if w.cautious && old.Kind == mapNode && !isFlow(old) && w.lineEnd(w.end(old)) == len(w.text) {
		steps = lastKeptToEnd(steps)
	}
	return steps
}

// splitAnew adds and removes each entry that is to be written anew.
func (w *writer) splitAnew(steps []step) []step {
	split := make([]step, 0, len(steps))
	for _, s := range steps {
		if s.kept() && w.anew[s.old.value()] {
			split = append(split, step{edited: s.edited}, step{old: s.old})
		} else {
			split = append(split, s)
		}
	}
	return split
}

// lastKeptToEnd puts the entries that are added at the end before the last old one.
func lastKeptToEnd(steps []step) []step {
	last := len(steps) - 1
	for steps[last].added() {
		last--
	}
	if !steps[last].kept() {
		return steps
	}
	return slices.Concat(steps[:last], steps[last+1:], steps[last:last+1])
}

// blockEdit is the progress through a collection in block style.
type blockEdit struct {
	*writer
	collection    *Node
	first, column int   // the offset and the column of the first entry
	previous      entry // the last old entry passed
	// lineBegun says that the line of the parent's dash, as in "- key: value",
	// has lost its entry, and no old one has been kept since.
	lineBegun bool
}

func (w *writer) editBlock(old *Node, steps []step) {
	b := blockEdit{writer: w, collection: old, first: w.firstEntry(old)}
	b.column = w.column(b.first)
	defer w.restoreStep(w.step)
	if child := firstChildMap(old); child != nil {
		w.adoptStep(child.Column - 1 - b.column)
	}
	if _, ownLine := w.indentation(b.first); !ownLine && !steps[0].kept() {
		w.keep(b.first)
		b.lineBegun = true
	}
	for _, s := range steps {
		switch {
		case s.added():
			b.add(s.edited)
		case s.removed():
			b.remove(s.old)
		default:
			b.update(s)
		}
	}
}

func firstChildMap(m *Node) *Node {
	for e := range entriesOf(m) {
		if e.key() != nil && IsPlainMap(e.value()) {
			return e.value()
		}
	}
	return nil
}

// nextStart is the offset of the next old entry.
func (b *blockEdit) nextStart() int {
	if b.previous == nil {
		return b.first
	}
	return b.nextToken(b.entryEnd(b.previous))
}

func (b *blockEdit) indentNewLine() {
	if b.atLineStart() {
		b.indent(b.column)
	}
}

func (b *blockEdit) add(e entry) {
	switch {
	case b.lineBegun:
	case b.previous == nil:
		b.keep(b.first - b.column)
	default:
		b.finishLine(b.entryEnd(b.previous))
	}
	b.indentNewLine()
	b.entry(e, b.column)
}

func (b *blockEdit) remove(e entry) {
	b.invalidate(e...)
	if !b.lineBegun {
		start := b.nextStart()
		b.keep(start - b.source.column(start))
	}
	b.drop(b.nextLine(b.entryEnd(e)))
	if b.cautious {
		b.dropIndentation()
	}
	b.previous = e
}

func (b *blockEdit) update(s step) {
	if b.lineBegun {
		b.drop(b.nextStart())
		b.indentNewLine()
		b.lineBegun = false
	}
	b.editEntry(b.collection, s.old, s.edited)
	b.previous = s.old
}

func (w *writer) editFlow(old *Node, steps []step) {
	w.keep(w.nextToken(w.firstEntry(old) + len("[")))
	written := false
	for _, s := range steps {
		switch {
		case s.removed():
			w.invalidate(s.old...)
			w.drop(w.entryEnd(s.old))
			continue
		case s.added():
			if written {
				w.write(", ")
			}
			w.flowEntry(s.edited)
		default:
			w.separate(written, w.start(s.old[0]))
			w.editEntry(old, s.old, s.edited)
			end := w.entryEnd(s.old)
			if w.at(end-1) == ':' { // "key:," would be one word
				end += w.blankAt(end)
			}
			w.keep(end)
		}
		written = true
	}
}

// separate moves to the flow entry at start, leaving a comma before it only if
// an entry has been written.
func (w *writer) separate(written bool, start int) {
	hasComma := w.at(w.nextToken(w.done)) == ','
	switch {
	case written && !hasComma:
		w.write(", ")
	case !written && hasComma:
		w.drop(start)
	}
}
