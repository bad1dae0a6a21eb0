package helm4fix

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

// This file searches YAML as text, which is a hundred times faster than
// parsing it. A search may find too much, but must never miss.

// hit is a place in a text, with what stands before and after it on its line.
type hit struct {
	before, after []byte
	// below is the text from the next line on.
	below []byte
}

// findAll yields each place at which text holds word.
func findAll(text []byte, word string) iter.Seq[hit] {
	return func(yield func(hit) bool) {
		needle := []byte(word)
		for {
			at := bytes.Index(text, needle)
			if at < 0 {
				return
			}
			lineStart := bytes.LastIndexByte(text[:at], '\n') + 1
			line, below, _ := bytes.Cut(text[lineStart:], newline)
			line = bytes.TrimSuffix(line, []byte("\r"))
			for from := at - lineStart; ; {
				next := bytes.Index(line[from:], needle)
				if next < 0 {
					break
				}
				start := from + next
				from = start + len(needle)
				if !yield(hit{before: line[:start], after: line[from:], below: below}) {
					return
				}
			}
			text = below
		}
	}
}

// holds reports whether text has word at a place that passes test.
func holds(text []byte, word string, test func(hit) bool) bool {
	for h := range findAll(text, word) {
		if test(h) {
			return true
		}
	}
	return false
}

func containsAny(text []byte, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

var newline = []byte("\n")

// startsWithAny reports whether text is empty or starts with one of chars.
func startsWithAny(text []byte, chars string) bool {
	return len(text) == 0 || strings.IndexByte(chars, text[0]) >= 0
}

// endsWithAny reports whether text is empty or ends with one of chars.
func endsWithAny(text []byte, chars string) bool {
	return len(text) == 0 || strings.IndexByte(chars, text[len(text)-1]) >= 0
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

func isBlankLine(line []byte) bool { return len(bytes.TrimLeft(line, " \n")) == 0 }

func isCommentLine(line []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("#"))
}

// blockHeader is what may be the start of a | or > scalar.
type blockHeader struct {
	hit
	folded bool
	// indicators are the digit, + or - after the | or >.
	indicators []byte
}

func (h blockHeader) keepsNewlines() bool { return bytes.IndexByte(h.indicators, '+') >= 0 }

func (h blockHeader) stripsNewlines() bool { return bytes.IndexByte(h.indicators, '-') >= 0 }

func (h blockHeader) statesIndent() bool { return bytes.ContainsAny(h.indicators, "123456789") }

// blockHeaders yields the headers in text, those of literal scalars first.
func blockHeaders(text []byte) iter.Seq[blockHeader] {
	return func(yield func(blockHeader) bool) {
		for _, sign := range []string{"|", ">"} {
			for h := range findAll(text, sign) {
				rest := bytes.TrimLeft(h.after, "+-123456789")
				// In a template, an action may follow the header.
				endsLine := startsWithAny(bytes.TrimLeft(rest, " \t"), "#{")
				if !endsLine || !endsWithAny(h.before, " \t") {
					continue
				}
				header := blockHeader{hit: h, folded: sign == ">", indicators: h.after[:len(h.after)-len(rest)]}
				if !yield(header) {
					return
				}
			}
		}
	}
}

// hasIndentedLine reports whether a line of the scalar is indented more than its first.
func (h blockHeader) hasIndentedLine() bool {
	if h.statesIndent() || isBlankLine(h.before) {
		return true // the text alone does not show where the margin is
	}
	margin := 0
	for line := range bytes.Lines(h.below) {
		indent := indentOf(line)
		switch {
		case isBlankLine(line):
			if margin > 0 && indent > margin {
				return true
			}
			continue
		case indent <= indentOf(h.before) || indent < margin:
			return false
		case margin == 0:
			margin = indent
		}
		if indent > margin || line[indent] == '\t' {
			return true
		}
	}
	return false
}

// mayHaveAnchor looks for an anchor or a merge key.
func mayHaveAnchor(text []byte) bool {
	isAnchor := func(h hit) bool {
		rest := bytes.TrimLeftFunc(h.after, isAnchorChar)
		return len(rest) < len(h.after) && startsWithAny(rest, " \t,]}") && endsWithAny(h.before, " \t[{,")
	}
	return holds(text, "&", isAnchor) || bytes.Contains(text, []byte("<<:"))
}

func isAnchorChar(c rune) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// mayHaveBareTag looks for the tag "!", which makes a scalar a string.
func mayHaveBareTag(text []byte) bool {
	return holds(text, "!", func(h hit) bool {
		before := bytes.TrimRight(h.before, " ")
		isShellTest := bytes.HasSuffix(before, []byte("[")) && bytes.HasPrefix(h.after, []byte(" -"))
		return len(before) > 0 && endsWithAny(before, ":-[,") && startsWithAny(h.after, " ") && !isShellTest
	})
}
