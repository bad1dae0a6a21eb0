package yamledit

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// source finds the bytes of a node. The parser says only where one starts.
// A wrong answer is caught by reading the result back.
type source struct {
	text  []byte
	lines []int // where each line starts, as far as has been needed
	// The last position found, so that a long line is not walked again for each edit.
	last position
}

type position struct{ line, column, offset int }

func (s *source) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

// YAML 1.1 ends a line at these too.
const (
	nextLine           = "\u0085"
	lineSeparator      = "\u2028"
	paragraphSeparator = "\u2029"
)

// HasUnicodeBreak reports whether text has a line break other than CR and LF.
func HasUnicodeBreak(text []byte) bool {
	return bytes.Contains(text, []byte(nextLine)) ||
		bytes.Contains(text, []byte(lineSeparator)) ||
		bytes.Contains(text, []byte(paragraphSeparator))
}

// breakAt returns the length of the line break at i, or 0.
func (s *source) breakAt(i int) int {
	switch s.at(i) {
	case '\n':
		return 1
	case '\r', nextLine[0], lineSeparator[0]:
		for _, lineBreak := range [...]string{"\r\n", "\r", nextLine, lineSeparator, paragraphSeparator} {
			if bytes.HasPrefix(s.text[i:], []byte(lineBreak)) {
				return len(lineBreak)
			}
		}
	}
	return 0
}

func (s *source) lineEnd(i int) int {
	for i < len(s.text) && s.breakAt(i) == 0 {
		i++
	}
	return i
}

func (s *source) nextLine(i int) int {
	i = s.lineEnd(i)
	return i + s.breakAt(i)
}

// indentation counts the spaces before i, and reports whether they start the line.
func (s *source) indentation(i int) (spaces int, first bool) {
	for s.at(i-spaces-1) == ' ' {
		spaces++
	}
	return spaces, s.startsLine(i - spaces)
}

// column is the column of an entry of a block collection, counted from 0.
func (s *source) column(i int) int {
	return i - bytes.LastIndexAny(s.text[:i], "\r\n") - 1
}

func (s *source) startsLine(i int) bool {
	return i == 0 || s.at(i-1) == '\n' || s.at(i-1) == '\r'
}

// start is the offset of n, or of its anchor or tag.
func (s *source) start(n *Node) int {
	if s.lines == nil {
		s.lines = append(make([]int, 0, 32), 0)
	}
	for len(s.lines) < n.Line {
		s.lines = append(s.lines, s.nextLine(s.lines[len(s.lines)-1]))
	}
	if s.last.line != n.Line {
		s.last = position{line: n.Line, column: 1, offset: s.lines[n.Line-1]}
	}
	p := &s.last
	for ; p.column < n.Column; p.column++ {
		_, size := utf8.DecodeRune(s.text[p.offset:])
		p.offset += size
	}
	for ; p.column > n.Column; p.column-- {
		_, size := utf8.DecodeLastRune(s.text[:p.offset])
		p.offset -= size
	}
	return p.offset
}

func (s *source) blankAt(i int) int {
	if c := s.at(i); c == ' ' || c == '\t' {
		return 1
	}
	return s.breakAt(i)
}

// nextToken skips white space and comments.
func (s *source) nextToken(i int) int {
	i = s.skipBlanks(i)
	for s.at(i) == '#' {
		i = s.skipBlanks(s.lineEnd(i))
	}
	return i
}

func (s *source) skipBlanks(i int) int {
	for s.blankAt(i) > 0 {
		i += s.blankAt(i)
	}
	return i
}

// content returns where n starts after its anchor and tag, and where those end.
func (s *source) content(n *Node) (start, propertiesEnd int) {
	start = s.start(n)
	propertiesEnd = start
	for _, has := range [...]bool{n.Anchor != "", n.Style&tagged != 0} {
		if !has {
			continue
		}
		for start < len(s.text) && s.blankAt(start) == 0 && strings.IndexByte(",]}", s.text[start]) < 0 {
			start++
		}
		propertiesEnd = start
		start = s.nextToken(start)
	}
	return start, propertiesEnd
}

// firstEntry is the offset of a collection's first key or dash, or of its bracket.
func (s *source) firstEntry(n *Node) int {
	start, _ := s.content(n)
	return start
}

// bodyIndentation counts the spaces before the first text of a block scalar.
func (s *source) bodyIndentation(n *Node) int {
	header, _ := s.content(n)
	spaces, _ := s.indentation(s.skipBlanks(s.lineEnd(header)))
	return spaces
}

// afterColon returns the offset after the colon that follows key, or the end
// of a key that has none.
func (s *source) afterColon(key *Node) (offset int, found bool) {
	end := s.end(key)
	if i := s.nextToken(end); s.at(i) == ':' {
		return i + 1, true
	}
	return end, false
}

func (s *source) entryEnd(e entry) int {
	if e.key() != nil && isEmpty(e.value()) {
		end, _ := s.afterColon(e.key())
		return end
	}
	return s.end(e.value())
}

// end is the offset after the last byte of n, before any comment or line break.
func (s *source) end(n *Node) int {
	if n.Kind == aliasNode {
		return s.start(n) + len("*") + len(n.Value)
	}
	if len(n.Content) > 0 && !isFlow(n) {
		return s.entryEnd(lastEntry(n))
	}
	start, propertiesEnd := s.content(n)
	switch {
	case n.Kind != scalarNode:
		return s.flowEnd(n, start)
	case n.Style&quotedStyles != 0:
		return s.quotedEnd(start)
	case n.Style&blockStyles != 0:
		return s.blockEnd(n, start)
	case n.Value == "":
		return propertiesEnd
	}
	return s.skipText(start, n.Value)
}

// isBracketed is false for the map in [key: value].
func (s *source) isBracketed(n *Node) bool {
	return n.Kind == listNode || s.at(s.firstEntry(n)) == '{'
}

func (s *source) flowEnd(n *Node, start int) int {
	inner := start + len("[")
	if len(n.Content) > 0 {
		inner = s.entryEnd(lastEntry(n))
		if !s.isBracketed(n) {
			return inner
		}
	}
	closing := s.nextToken(inner)
	if s.at(closing) == ',' {
		closing = s.nextToken(closing + 1)
	}
	return min(closing+1, len(s.text))
}

func (s *source) quotedEnd(start int) int {
	quote := s.at(start)
	for i := start + 1; i < len(s.text); i++ {
		c := s.text[i]
		isEscape := quote == '"' && c == '\\'
		isDoubled := quote == '\'' && c == quote && s.at(i+1) == quote
		switch {
		case isEscape || isDoubled:
			i++
		case c == quote:
			return i + 1
		}
	}
	return len(s.text)
}

// blockEnd includes the blank lines that are part of the value.
func (s *source) blockEnd(n *Node, start int) int {
	text := strings.TrimRight(n.Value, " \t\n"+lineSeparator+paragraphSeparator)
	tail := n.Value[len(text):]
	end := start
	if text != "" {
		end = s.skipText(s.lineEnd(start), text)
	}
	lines := strings.Count(strings.TrimSuffix(tail, "\n"), "\n")
	if text == "" && tail != "" {
		lines++
	}
	for range lines {
		end = s.nextLine(end)
	}
	return s.lineEnd(end)
}

// skipText passes the text of an unquoted value. Folding and indentation
// change only white space, so the other bytes can be counted off.
func (s *source) skipText(i int, value string) int {
	v := source{text: []byte(value)}
	for j := 0; j < len(value); {
		if size := v.blankAt(j); size > 0 {
			j += size
			continue
		}
		i = s.skipBlanks(i) + 1
		j++
	}
	return min(i, len(s.text))
}
