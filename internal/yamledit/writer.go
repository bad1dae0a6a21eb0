package yamledit

import "bytes"

// writer walks the old and the new tree in the order of the text, copying what
// is the same and emitting what is not. It may get an odd layout wrong, which
// reading the result back shows.
type writer struct {
	source
	emitter
	keepAnchors bool
	anew        map[*Node]bool // the old values whose entries are written anew
	stale       map[*Node]bool // anchored nodes that no longer hold their value
	done        int            // how much of the text has been copied or dropped
}

func newWriter(r *rewrite, cautious bool) *writer {
	text := r.doc.text
	w := &writer{source: source{text: text}, emitter: newEmitter(), keepAnchors: r.keepAnchors, anew: r.anew}
	w.out = make([]byte, 0, len(text)+256)
	w.cautious = cautious
	w.json = looksLikeJSON(r.doc.Root)
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
		w.newline = string(text[end : end+w.breakAt(end)])
	}
	return w
}

func looksLikeJSON(n *Node) bool {
	if n == nil || !isFlow(n) || len(n.Content) == 0 {
		return false
	}
	return n.Content[0].Style&doubleQuoted != 0 || looksLikeJSON(n.Content[0])
}

// slot is the place of a value in its parent.
type slot struct {
	parent *Node
	key    *Node // nil in a list
}

func (s slot) inFlow() bool { return isFlow(s.parent) }

// keep copies the text up to offset.
func (w *writer) keep(offset int) {
	if offset > w.done {
		w.out = append(w.out, w.text[w.done:offset]...)
	}
	w.drop(offset)
}

// drop skips the text up to offset.
func (w *writer) drop(offset int) { w.done = max(w.done, offset) }

func (w *writer) atLineStart() bool {
	n := len(w.out)
	return n == 0 || w.out[n-1] == '\n' || w.out[n-1] == '\r'
}

// finishLine copies the rest of the line that holds offset, unless it is done.
func (w *writer) finishLine(offset int) {
	w.keep(w.nextLine(offset))
	if !w.atLineStart() {
		w.write(w.newline)
	}
	if w.cautious && w.tabFollows() {
		w.dropIndentation()
	}
}

// tabFollows reports a tab before the next token, which the parser accepts only after a plain scalar.
func (w *writer) tabFollows() bool {
	return bytes.IndexByte(w.text[w.done:w.nextToken(w.done)], '\t') >= 0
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

// invalidate records that the text of nodes is gone, with every anchor in it.
func (w *writer) invalidate(nodes ...*Node) {
	for _, n := range nodes {
		w.markStale(n)
		w.invalidate(n.Content...)
	}
}

// markEdited records that n has a new value, which its aliases may not share.
func (w *writer) markEdited(n *Node) {
	if !w.keepAnchors {
		w.markStale(n)
	}
}

func (w *writer) markStale(n *Node) {
	if n.Anchor == "" {
		return
	}
	if w.stale == nil {
		w.stale = map[*Node]bool{}
	}
	w.stale[n] = true
}

// root writes the whole document.
func (w *writer) root(old, edited *Node) {
	switch {
	case old == nil || isEmpty(old):
		w.finishLine(len(w.text))
		w.document(edited)
	case !w.editCollection(old, edited):
		w.dropRoot(old)
		w.document(edited)
	}
	w.keep(len(w.text))
}

func (w *writer) dropRoot(old *Node) {
	start := w.start(old)
	spaces, alone := w.indentation(start)
	w.keep(start - spaces)
	w.drop(w.end(old))
	if alone && w.breakAt(w.done) > 0 {
		w.drop(w.nextLine(w.done))
	} else {
		w.finishLine(w.done) // it holds a separator or a comment
	}
}

// editEntry updates an entry that survives.
func (w *writer) editEntry(parent *Node, old, edited entry) {
	key := old.key()
	if key != nil && key.Kind == aliasNode && w.aliasWouldChange(key) {
		w.keep(w.start(key))
		w.flow(key)
		w.drop(w.end(key))
	}
	w.editValue(old.value(), edited.value(), slot{parent: parent, key: key})
}

func (w *writer) aliasWouldChange(alias *Node) bool { return w.stale[alias.Alias] }

func (w *writer) editValue(old, edited *Node, at slot) {
	switch {
	case old.Kind == aliasNode && (old == edited || w.keepAnchors && isSameAlias(old, edited)):
		if w.aliasWouldChange(old) {
			w.replace(old, Resolve(edited), at)
		}
	case old != edited:
		if !w.editCollection(old, edited) {
			w.replace(old, Resolve(edited), at)
		}
	case len(w.stale) > 0: // an alias further down may need its old value
		for e := range entriesOf(old) {
			w.editEntry(old, e, e)
		}
	}
}
