package yamledit

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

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
	// doubtful is set once the result depends on the text around it.
	doubtful bool
}

// Encode returns n as a document in block style, without comments or anchors.
func Encode(n *Node) []byte {
	e := emitter{newline: "\n", step: 2}
	e.document(n)
	return e.out
}

func (e *emitter) document(n *Node) {
	if isOpen(n) {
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

// isOpen reports whether n is a collection that is written over several lines.
func isOpen(n *Node) bool { return len(Resolve(n).Content) > 0 }

// stride is the number of nodes in each entry of a collection.
func stride(n *Node) int {
	if n.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// entries writes the lines of a collection. With begun, the first is already indented.
func (e *emitter) entries(n *Node, column int, begun bool) {
	for entry := range slices.Chunk(n.Content, stride(n)) {
		if !begun {
			e.indent(column)
		}
		begun = false
		e.entry(entry, column)
	}
}

// entry writes a key and its value, or a list item, and ends the line.
func (e *emitter) entry(entry []*Node, column int) {
	value := Resolve(entry[len(entry)-1])
	if len(entry) == 1 {
		e.write("-")
		if isOpen(value) {
			e.write(" ")
			e.entries(value, column+2, true)
			return
		}
	} else {
		e.key(entry[0], false)
	}
	e.head(value, 0)
	e.write(e.newline)
	e.body(value, 0, column)
}

func (e *emitter) key(key *Node, flow bool) {
	start := len(e.out)
	switch {
	case isMerge(key):
		e.write("<<")
	case flow || isOpen(key):
		e.flow(key)
	default:
		e.inline(Resolve(key), 0)
	}
	const longestSimpleKey = 1000
	e.doubtful = e.doubtful || len(e.out)-start > longestSimpleKey
	e.write(":")
}

// head writes what follows the colon or dash on its line. like is the style of
// the value that n replaces.
func (e *emitter) head(n *Node, like yaml.Style) {
	switch {
	case isOpen(n):
	case e.isLiteral(n, like):
		e.doubtful = true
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
	case isOpen(n):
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
	if n.Style == yaml.TaggedStyle {
		return like
	}
	return n.Style
}

// isLiteral rules out |+, which would swallow the blank lines that follow it.
func (e *emitter) isLiteral(n *Node, like yaml.Style) bool {
	return !e.cautious && styleOf(n, like)&blockStyles != 0 && n.Tag == "!!str" &&
		strings.TrimSpace(n.Value) != "" && !strings.HasSuffix(n.Value, "\n\n") &&
		!strings.ContainsFunc(n.Value, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}

// inline writes a scalar or an empty collection outside flow style.
func (e *emitter) inline(n *Node, like yaml.Style) {
	style := styleOf(n, like)
	switch {
	case TypeOf(n) != String || hasOwnTag(n):
		e.flow(n)
	case style&yaml.SingleQuotedStyle != 0 && !strings.ContainsFunc(n.Value, needsEscape):
		e.write("'" + strings.ReplaceAll(n.Value, "'", "''") + "'")
	case style&yaml.DoubleQuotedStyle == 0 && canBePlain(n.Value):
		e.write(n.Value)
	default:
		e.out = appendQuoted(e.out, n.Value)
	}
}

// flow writes n on one line.
func (e *emitter) flow(n *Node) {
	n = Resolve(n)
	switch t := TypeOf(n); {
	case t == Map || t == List:
		brackets := map[Type]string{Map: "{}", List: "[]"}[t]
		e.write(brackets[:1])
		for i := 0; i < len(n.Content); i += stride(n) {
			if i > 0 {
				e.write(", ")
			}
			e.flowEntry(n.Content[i : i+stride(n)])
		}
		e.write(brackets[1:])
	case t == Null:
		e.write("null")
	case t != String && n.Style == 0:
		e.write(n.Value)
	case t != String:
		e.write(Text(n))
	case hasOwnTag(n):
		e.out = appendQuoted(append(e.out, n.Tag+" "...), n.Value)
	case !e.json && n.Style&quotedStyles == 0 && canBePlain(n.Value) && !strings.ContainsAny(n.Value, ",[]{}:?"):
		e.write(n.Value)
	default:
		e.out = appendQuoted(e.out, n.Value)
	}
}

func (e *emitter) flowEntry(entry []*Node) {
	if len(entry) == 2 {
		e.key(entry[0], true)
		e.write(" ")
	}
	e.flow(entry[len(entry)-1])
}

// hasOwnTag reports whether a string's tag changes its value.
func hasOwnTag(n *Node) bool { return n.Tag == "!!binary" }

// canBePlain reports whether every YAML reader takes s, unquoted, for the string s.
func canBePlain(s string) bool {
	if s == "" || TypeOf(NewPlain(s)) != String || NewPlain(s).ShortTag() != "!!str" {
		return false
	}
	isFlag := len(s) > 1 && s[0] == '-' && s[1] != ' ' && !strings.HasPrefix(s, "---")
	if !isFlag && strings.IndexByte(" -?:,[]{}#&*!|>'\"%@`=<.", s[0]) >= 0 {
		return false
	}
	isBase60 := strings.Contains(s, ":") && strings.Trim(s, "0123456789:._+-") == ""
	return !isBase60 && !strings.HasSuffix(s, ":") && !strings.HasSuffix(s, " ") &&
		!strings.Contains(s, ": ") && !strings.Contains(s, " #") && !strings.ContainsFunc(s, needsEscape)
}

func needsEscape(r rune) bool {
	return r < ' ' || r >= 0x7f && r <= 0x9f || r == 0x2028 || r == 0x2029 || r == 0xfeff || r == 0xfffe || r == 0xffff
}

// appendQuoted uses only the escapes that YAML and JSON share.
func appendQuoted(out []byte, s string) []byte {
	out = append(out, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\t':
			out = append(out, `\t`...)
		case needsEscape(r):
			out = fmt.Appendf(out, `\u%04X`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
