package yamltest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Awkward are strings that YAML would read as something else, or not at all, if they were written bare.
var Awkward = []string{
	"", "on", "n", "null", "~", "0123", "4481e21", "1.20", "0x1F", "1_000", "12:30", "2024-03-09", ".inf", "<<", "=",
	`say "hi"`, "it's", "a\nb", "a\n", "a\n\n", "\n", " a\nb\n", "a\r\nb", "a #b", "#", "a: b", "- a", "---", "...", "*a", "&a", "!a",
	" a ", "a\tb", "\ttab\n", "{a}", "[a]", "a,b", `back\slash`, "日本語", "🚀", "a\u2028b", "\u0085", "\ufeff", "\x00", "%a", "@a", "?", "|", ">",
}

// deepest is the depth at which a value is always a scalar.
const deepest = 4

// Layouts writes random, mostly valid YAML.
type Layouts struct {
	*rand.Rand
	maps, scalars []string // anchors so far
	serial        int
}

// NewLayouts returns the same sequence of documents for the same seed.
func NewLayouts(seed uint64) *Layouts { return &Layouts{Rand: rand.New(rand.NewPCG(seed, 0))} }

// Pick returns one of choices.
func (g *Layouts) Pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// chance is true one time in n.
func (g *Layouts) chance(n int) bool { return g.IntN(n) == 0 }

// anchor sometimes returns a new anchor. Once its value is complete, define lets aliases use it.
func (g *Layouts) anchor(list *[]string) (text string, define func()) {
	if !g.chance(4) {
		return "", func() {}
	}
	g.serial++
	name := fmt.Sprint("a", g.serial)
	return " &" + name, func() { *list = append(*list, name) }
}

func (g *Layouts) endOfLine(indent string) string {
	return g.Pick("\n", "\n", "\n", "\n", " # note\n", "  \n", "\n\n", "\n# note\n", "\n"+indent+"# note: 🚀\n")
}

// Document returns a map of any shape.
func (g *Layouts) Document() string {
	g.maps, g.scalars = nil, nil
	if g.chance(10) {
		return g.flowMap(0, false) + "\n"
	}
	return g.blockMap(g.Pick("", "", " "), 0, false)
}

// Object returns a Kubernetes object whose metadata has any layout.
func (g *Layouts) Object() string {
	g.maps, g.scalars = nil, nil
	if g.chance(10) {
		metadata := g.Pick("", "metadata, ", "metadata: , ", "metadata: {}, ",
			"metadata: {labels: "+g.flowMap(deepest, true)+"}, ", "metadata: {\n annotations: , name: é}, ")
		return `{"apiVersion": "v1", kind: Thing, ` + metadata + "spec: [1]}\n"
	}
	step := g.Pick(" ", "  ", "    ")
	out := g.Pick("", "# Source: c/templates/t.yaml\n") + "apiVersion: v1\nkind: Thing\nshared:" + g.textMap("")
	switch g.IntN(8) {
	case 0:
	case 1:
		out += "metadata:" + g.Pick("", " null", " {}") + g.endOfLine("")
	case 2:
		out += "base: &base\n" + step + "name: x\n" + g.metadataFields(step)
		out += g.Pick("metadata: *base\n", "metadata:\n  <<: *base\n", "metadata: {<<: [*base]}\n")
	default:
		out += "metadata:" + g.endOfLine("") + step + "name: x" + g.endOfLine(step) + g.metadataFields(step)
	}
	return out + g.Pick("", "spec:"+g.value("", 1, false))
}

func (g *Layouts) metadataFields(indent string) (out string) {
	for range g.IntN(4) {
		out += indent + g.Pick("labels", "annotations", `"labels"`) + ":" + g.textMap(indent)
	}
	return out + g.Pick("", indent+"other:"+g.value(indent, 2, false))
}

// textMap is what may follow "labels:".
func (g *Layouts) textMap(indent string) string {
	anchor, define := g.anchor(&g.maps)
	switch {
	case g.chance(4):
		return g.Pick("", " null", " ~", " {}", " { }", "\n"+indent+"  {}") + g.endOfLine(indent)
	case g.chance(4) && len(g.maps) > 0:
		return " *" + g.Pick(g.maps...) + g.endOfLine(indent)
	case g.chance(4):
		defer define()
		return anchor + " " + g.flowMap(deepest, true) + g.endOfLine(indent)
	default:
		defer define()
		return anchor + g.endOfLine(indent) + g.blockMap(indent+g.Pick(" ", "  ", "    "), deepest, true)
	}
}

func (g *Layouts) key() string {
	return g.Pick("a", "b", "c", "d", "team", "é", "example.com/commit", `"q"`, "'team'", "8080")
}

func (g *Layouts) blockMap(indent string, depth int, onlyText bool) (out string) {
	for range 1 + g.IntN(4) {
		switch {
		case g.chance(8) && len(g.maps) > 0:
			out += indent + "<<: *" + g.Pick(g.maps...) + "\n"
		case g.chance(40):
			out += indent + "? " + g.key() + "\n" + indent + ":" + g.value(indent, depth+1, onlyText)
		default:
			out += indent + g.key() + ":" + g.value(indent, depth+1, onlyText)
		}
	}
	return out
}

// value is what follows a colon or dash, through its last line.
func (g *Layouts) value(indent string, depth int, onlyText bool) string {
	inner := indent + g.Pick(" ", "  ", "    ")
	if depth >= deepest || onlyText || g.chance(2) {
		return g.scalar(indent, inner, onlyText)
	}
	anchor, _ := g.anchor(new([]string))
	switch g.IntN(6) {
	case 0:
		return anchor + " " + g.flow(depth) + g.endOfLine(indent)
	case 1:
		return g.textMap(indent)
	case 2, 3:
		out := anchor + g.endOfLine(indent)
		for range 1 + g.IntN(3) {
			out += inner + "-"
			if g.chance(2) { // the dash takes the place of some of the first key's indentation
				out += g.blockMap(inner+"  ", depth, false)[len(inner)+len("-"):]
			} else {
				out += g.value(inner, depth+1, false)
			}
		}
		return out
	}
	return anchor + g.endOfLine(indent) + g.blockMap(inner, depth, false)
}

func (g *Layouts) scalar(indent, inner string, onlyText bool) string {
	if g.chance(10) && len(g.scalars) > 0 {
		return " *" + g.Pick(g.scalars...) + g.endOfLine(indent)
	}
	if !onlyText && g.chance(3) {
		return g.Pick("", " 7", " 0440", " yes", " 1e3", " ~", " !!int '3'") + g.endOfLine(indent)
	}
	anchor, define := g.anchor(&g.scalars)
	defer define()
	if g.chance(3) {
		body := g.Pick("one\n", "one\n#two\n", "one \\\n  --two\nthree\n", "\none\n\n", "--- 🚀\n\n\n", "one\n  \n")
		return anchor + " " + g.Pick("|", "|-", "|+", ">", ">-", ">+", "| # note") + "\n" + indentLines(body, inner)
	}
	return anchor + " " + g.Pick("text", "é🚀", "a b#c", `"on"`, `'it''s'`, `"a\"b"`, `""`, "!!str 12", "! 12", "2024-03-09",
		"one\n"+inner+"two", "\"one\n\n"+inner+"# two\"", "\n"+inner+"below", "\"a\u2028"+inner+"b\"") + g.endOfLine(indent)
}

func indentLines(text, indent string) (out string) {
	for line := range strings.Lines(text) {
		if line != "\n" {
			out += indent
		}
		out += line
	}
	return out
}

func (g *Layouts) flow(depth int) string {
	switch {
	case depth >= deepest || g.chance(3):
		return g.Pick("text", `"é"`, "7", "{}", "[]", "null")
	case g.chance(2):
		return g.flowMap(depth, false)
	}
	return "[" + g.flowEntries(func() string { return g.Pick("", "", "", "k: ") + g.flow(depth+1) }) + "]"
}

func (g *Layouts) flowMap(depth int, onlyText bool) string {
	return "{" + g.flowEntries(func() string {
		if onlyText {
			return g.key() + ": " + g.Pick("text", `"é"`, "'7'")
		}
		return g.key() + g.Pick(": "+g.flow(depth+1), ": "+g.flow(depth+1), ": ", "")
	}) + "}"
}

func (g *Layouts) flowEntries(entry func() string) string {
	out := g.Pick("", " ") + entry()
	for range g.IntN(3) {
		out += g.Pick(", ", " , ", ", # note\n                    ") + entry()
	}
	return out + g.Pick("", " ", ", ", "\n                    ")
}
