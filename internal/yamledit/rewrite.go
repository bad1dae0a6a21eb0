package yamledit

import (
	"bytes"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
)

// ErrLayout means that an edit cannot be expressed as a change to the text.
var ErrLayout = errors.New("the edit cannot be made without rewriting the document")

// Rewrite returns the document's text, changed so that it reads as root, which
// is d.Root after some edits. All else keeps its bytes, except that an alias
// whose anchor was edited is replaced by the value that it had.
func (d *Doc) Rewrite(root *Node) ([]byte, error) {
	if root == d.Root {
		return d.text, nil
	}
	for _, cautious := range [...]bool{false, true} {
		w := writer{source: source{text: d.text}}
		w.emitter = emitter{out: make([]byte, 0, len(d.text)+256), newline: "\n", step: 2, cautious: cautious}
		if end := bytes.IndexAny(d.text, "\r\n"); end >= 0 {
			w.newline = string(d.text[end : end+w.breakAt(end)])
		}
		w.json = d.Root != nil && d.Root.Style&yaml.FlowStyle != 0 && isOpen(d.Root) && d.Root.Content[0].Style&yaml.DoubleQuotedStyle != 0
		w.root(d.Root, root)
		w.keep(len(d.text))
		if !w.unsure && !w.doubtful {
			return w.out, nil
		}
		if back, err := Parse(w.out); err == nil && Equal(back.Root, root) {
			return w.out, nil
		}
	}
	return nil, ErrLayout
}

// writer walks the old and the new tree in the order of the text, copying what
// is the same and emitting what is not.
type writer struct {
	source
	emitter
	done  int            // how much of the text has been copied or dropped
	stale map[*Node]bool // anchored nodes that no longer hold their value
}

// slot is the place of a value in its parent.
type slot struct {
	parent *Node // nil at the root
	key    *Node // nil in a list
}

func (s slot) inFlow() bool { return s.parent != nil && s.parent.Style&yaml.FlowStyle != 0 }

// keep copies the text up to offset.
func (w *writer) keep(offset int) {
	if offset > w.done {
		w.out = append(w.out, w.text[w.done:offset]...)
	}
	w.drop(offset)
}

// drop skips the text up to offset.
func (w *writer) drop(offset int) {
	w.unsure = w.unsure || offset < w.done
	w.done = max(w.done, offset)
}

func (w *writer) atLineStart() bool {
	n := len(w.out)
	return n == 0 || w.out[n-1] == '\n' || w.out[n-1] == '\r'
}

// finishLine copies the rest of the line that holds offset, unless it is done.
func (w *writer) finishLine(offset int) {
	w.keep(max(w.done, w.nextLine(offset)))
	if !w.atLineStart() {
		w.unsure = true
		w.write(w.newline)
	}
	if w.tabFollows() && w.cautious {
		w.dropIndentation()
	}
}

// tabFollows reports a tab before the next token, which the parser accepts only after a plain scalar.
func (w *writer) tabFollows() bool {
	found := bytes.IndexByte(w.text[w.done:w.nextToken(w.done)], '\t') >= 0
	w.unsure = w.unsure || found
	return found
}

// invalidate records that the text of n is gone, with every anchor in it.
func (w *writer) invalidate(n *Node) {
	w.markStale(n)
	for _, child := range n.Content {
		w.invalidate(child)
	}
}

func (w *writer) markStale(n *Node) {
	if n.Anchor == "" {
		return
	}
	if w.stale == nil {
		w.stale = map[*Node]bool{}
	}
	w.stale[n], w.unsure = true, true
}

func (w *writer) root(old, n *Node) {
	switch {
	case old == nil || isEmpty(old):
		w.unsure = true
		w.finishLine(len(w.text))
	case w.edit(old, n):
		return
	default:
		w.unsure = true
		spaces, alone := w.indentation(w.start(old))
		w.keep(w.start(old) - spaces)
		w.drop(w.end(old))
		if alone && w.breakAt(w.done) > 0 {
			w.drop(w.nextLine(w.done))
		} else {
			w.finishLine(w.done) // it holds a separator or a comment
		}
	}
	w.document(n)
}

func (w *writer) value(old, n *Node, at slot) {
	switch {
	case old != n:
		if !w.edit(old, n) {
			w.replace(old, Resolve(n), at)
		}
	case w.stale == nil:
	case old.Kind == yaml.AliasNode:
		if w.stale[old.Alias] {
			w.replace(old, old.Alias, at)
		}
	default:
		for entry := range slices.Chunk(old.Content, stride(old)) {
			w.entryOf(old, entry, entry)
		}
	}
}

// entryOf updates an entry that survives.
func (w *writer) entryOf(parent *Node, old, entry []*Node) {
	at := slot{parent: parent}
	if len(old) == 2 {
		at.key = old[0]
		if at.key.Kind == yaml.AliasNode && w.stale[at.key.Alias] {
			w.keep(w.start(at.key))
			w.flow(at.key)
			w.drop(w.end(at.key))
		}
	}
	w.value(old[len(old)-1], entry[len(entry)-1], at)
}

// replace writes n where old was. A comment after a one-line value stays.
func (w *writer) replace(old, n *Node, at slot) {
	w.invalidate(old)
	wasFlow := old.Style&yaml.FlowStyle != 0 && len(old.Content) > 0
	wasOpen := len(old.Content) > 0 && !wasFlow
	oneLine := at.inFlow() || wasFlow && isOpen(n) || !isOpen(n) && !w.isLiteral(n, old.Style)
	if oneLine && !wasOpen && !isEmpty(old) {
		w.replaceInline(old, n, at)
		return
	}

	start := w.start(old)
	if at.key != nil {
		var found bool
		start, found = w.afterColon(at.key)
		w.keep(start)
		if !found {
			w.write(":")
		}
	} else {
		if w.at(start-1) == ' ' {
			start--
		}
		w.keep(start)
		w.unsure = true
	}
	end := start
	if !isEmpty(old) {
		end = w.end(old)
	}
	if wasOpen {
		end, w.unsure = w.lineEnd(end), true
	}
	w.drop(end)
	if at.inFlow() {
		w.write(" ")
		w.flow(n)
		return
	}
	w.replaceBlock(old, n, at, start, end)
}

func (w *writer) replaceBlock(old, n *Node, at slot, start, end int) {
	column := w.column(w.firstEntry(at.parent))
	if at.key == nil && isOpen(n) {
		w.write(" ")
		w.entries(n, w.column(start)+1, true)
		w.drop(w.nextLine(end))
		return
	}
	defer func(step int) { w.step = step }(w.step)
	if old.Style&blockStyles != 0 && old.Value != "" && old.Value[0] > ' ' {
		header, _ := w.content(old)
		if spaces, _ := w.indentation(w.skipText(w.lineEnd(header), "x") - 1); spaces > column && spaces-column < 10 {
			w.step = spaces - column
		}
	}
	w.head(n, old.Style)
	if isOpen(n) || w.isLiteral(n, old.Style) {
		w.finishLine(end)
		w.body(n, old.Style, column)
	} else {
		w.tabFollows()
	}
}

func (w *writer) replaceInline(old, n *Node, at slot) {
	w.keep(w.start(old))
	if old.Anchor != "" {
		w.write("&" + old.Anchor + " ")
	}
	if isOpen(n) || at.inFlow() && (old.Style&quotedStyles == 0 || n.Style != yaml.TaggedStyle) {
		w.flow(n)
	} else {
		w.inline(n, old.Style)
	}
	w.drop(w.end(old))
	if w.tabFollows() && w.cautious && !at.inFlow() {
		w.finishLine(w.done)
	}
	w.unsure = w.unsure || at.inFlow() || old.Style&blockStyles != 0 || w.at(w.done) == '#'
}
