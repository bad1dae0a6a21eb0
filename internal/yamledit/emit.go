package yamledit

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// emitter writes nodes that have no text yet, with aliases expanded. The library's
// encoder will not do: it alters folded scalars and nulls in flow style, and
// leaves YAML 1.1 lookalikes unquoted.
type emitter struct {
	out      []byte
	newline  string
	step     int  // indentation per level
	cautious bool // the first try did not read back, so write no | scalars
	json     bool // quote every string, so that JSON stays JSON
}

func newEmitter() emitter { return emitter{newline: "\n", step: 2} }

// Encode returns n as a document in block style, without comments or anchors.
func Encode(n *Node) []byte {
	e := newEmitter()
	e.document(n)
	return e.out
}

func (e *emitter) document(n *Node) {
	if hasEntries(n) {
		e.entries(Resolve(n), 0, true)
	} else {
		e.flow(n)
		e.write(e.newline)
	}
}

func (e *emitter) write(s string) { e.out = append(e.out, s...) }

func (e *emitter) indent(column int) {
	for range column {
		e.out = append(e.out, ' ')
	}
}

// entries writes the lines of a collection. With begun, the first is already indented.
func (e *emitter) entries(n *Node, column int, begun bool) {
	for next := range entriesOf(n) {
		if !begun {
			e.indent(column)
		}
		begun = false
		e.entry(next, column)
	}
}

// entry writes a key and its value, or a list item, and ends the line.
func (e *emitter) entry(next entry, column int) {
	value := Resolve(next.value())
	switch {
	case next.key() != nil:
		e.key(next.key(), false)
	case hasEntries(value):
		e.write("- ")
		e.entries(value, column+len("- "), true)
		return
	default:
		e.write("-")
	}
	e.head(value, 0)
	e.write(e.newline)
	e.body(value, 0, column)
}

func (e *emitter) key(key *Node, flow bool) {
	switch {
	case isMerge(key):
		e.write("<<")
	case flow || hasEntries(key):
		e.flow(key)
	default:
		e.inline(Resolve(key), 0)
	}
	e.write(":")
}

// head writes what follows the colon or dash on its line. like is the style of
// the value that n replaces.
func (e *emitter) head(n *Node, like yaml.Style) {
	switch {
	case hasEntries(n):
	case e.isLiteral(n, like):
		e.write(" |")
		if strings.IndexByte(" \t\n", n.Value[0]) >= 0 {
			e.out = fmt.Append(e.out, e.step)
		}
		if !strings.HasSuffix(n.Value, "\n") {
			e.write("-")
		}
	default:
		e.write(" ")
		e.inline(n, like)
	}
}

// body writes the lines below the head of a value whose parent is at column.
func (e *emitter) body(n *Node, like yaml.Style, column int) {
	switch {
	case hasEntries(n):
		e.entries(n, column+e.step, false)
	case e.isLiteral(n, like):
		for line := range strings.SplitSeq(strings.TrimSuffix(n.Value, "\n"), "\n") {
			if line != "" {
				e.indent(column + e.step)
			}
			e.write(line)
			e.write(e.newline)
		}
	}
}

func styleOf(n *Node, like yaml.Style) yaml.Style {
	if n.Style == inheritsStyle {
		return like
	}
	return n.Style
}

// isLiteral rules out |+, which would swallow the blank lines that follow it.
func (e *emitter) isLiteral(n *Node, like yaml.Style) bool {
	if e.cautious || styleOf(n, like)&blockStyles == 0 || n.Tag != "!!str" {
		return false
	}
	if strings.TrimSpace(n.Value) == "" || strings.HasSuffix(n.Value, "\n\n") {
		return false
	}
	return !strings.ContainsFunc(n.Value, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}

// inline writes a scalar or an empty collection outside flow style.
func (e *emitter) inline(n *Node, like yaml.Style) {
	style := styleOf(n, like)
	switch {
	case TypeOf(n) != String || hasOwnTag(n):
		e.flow(n)
	case style&singleQuoted != 0 && !strings.ContainsFunc(n.Value, needsEscape):
		e.write("'" + strings.ReplaceAll(n.Value, "'", "''") + "'")
	case style&doubleQuoted == 0 && canBePlain(n.Value):
		e.write(n.Value)
	default:
		e.out = appendQuoted(e.out, n.Value)
	}
}

// flow writes n on one line.
func (e *emitter) flow(n *Node) {
	n = Resolve(n)
	switch t := TypeOf(n); {
	case t == Map:
		e.flowEntries("{", n, "}")
	case t == List:
		e.flowEntries("[", n, "]")
	case t == Null:
		e.write("null")
	case t != String && n.Style == 0:
		e.write(n.Value)
	case t != String:
		e.write(Text(n))
	case hasOwnTag(n):
		e.write(n.Tag + " ")
		e.out = appendQuoted(e.out, n.Value)
	case !e.json && n.Style&quotedStyles == 0 && canBePlainInFlow(n.Value):
		e.write(n.Value)
	default:
		e.out = appendQuoted(e.out, n.Value)
	}
}

func (e *emitter) flowEntries(opening string, n *Node, closing string) {
	e.write(opening)
	separator := ""
	for next := range entriesOf(n) {
		e.write(separator)
		e.flowEntry(next)
		separator = ", "
	}
	e.write(closing)
}

func (e *emitter) flowEntry(next entry) {
	if next.key() != nil {
		e.key(next.key(), true)
		e.write(" ")
	}
	e.flow(next.value())
}

// hasOwnTag reports whether a string's tag changes its value.
func hasOwnTag(n *Node) bool { return n.Tag == "!!binary" }
