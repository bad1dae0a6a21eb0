package yamledit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// source finds the bytes of a node. The parser says only where one starts.
// A wrong answer is caught by reading the result back, so every case that is
// not plainly right sets unsure.
type source struct {
	text   []byte
	lines  []int // where each line starts, as far as has been needed
	unsure bool
	// The last position found, so that a long line is not walked again for each edit.
	last struct{ line, column, offset int }
}

func (s *source) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

// breakAt returns the length of the line break at i. YAML 1.1 counts NEL, LS and PS.
func (s *source) breakAt(i int) int {
	switch c := s.at(i); {
	case c == '\r' && s.at(i+1) == '\n', c == 0xc2 && s.at(i+1) == 0x85:
		return 2
	case c == '\n', c == '\r':
		return 1
	case c == 0xe2 && s.at(i+1) == 0x80 && s.at(i+2)&^1 == 0xa8:
		return 3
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
	c := s.at(i - spaces - 1)
	return spaces, c == '\n' || c == '\r' || c == 0
}

// column is the column of an entry of a block collection, counted from 0.
func (s *source) column(i int) int {
	before := s.text[bytes.LastIndexAny(s.text[:i], "\r\n")+1 : i]
	s.unsure = s.unsure || utf8.RuneCount(before) != len(before)
	return len(before)
}

// start is the offset of n, or of its anchor or tag.
func (s *source) start(n *Node) int {
	if s.lines == nil {
		s.lines = append(make([]int, 0, 32), 0)
	}
	for len(s.lines) < n.Line {
		s.lines = append(s.lines, s.nextLine(s.lines[len(s.lines)-1]))
	}
	p := &s.last
	if p.line != n.Line {
		p.line, p.column, p.offset = n.Line, 1, s.lines[n.Line-1]
	}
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
	for {
		switch size := s.blankAt(i); {
		case size > 0:
			i += size
		case s.at(i) == '#':
			i = s.lineEnd(i)
		default:
			return i
		}
	}
}

// content returns where n starts after its anchor and tag, and where those end.
func (s *source) content(n *Node) (start, propertiesEnd int) {
	start = s.start(n)
	propertiesEnd = start
	for _, has := range [...]bool{n.Anchor != "", n.Style&yaml.TaggedStyle != 0} {
		if !has {
			continue
		}
		s.unsure = true
		for start < len(s.text) && s.blankAt(start) == 0 && strings.IndexByte(",]}", s.text[start]) < 0 {
			start++
		}
		propertiesEnd, start = start, s.nextToken(start)
	}
	return start, propertiesEnd
}

// afterColon returns the offset after the colon that follows key, or the end
// of a key that has none.
func (s *source) afterColon(key *Node) (offset int, found bool) {
	end := s.end(key)
	if i := s.nextToken(end); s.at(i) == ':' {
		return i + 1, true
	}
	s.unsure = true
	return end, false
}

func (s *source) entryEnd(entry []*Node) int {
	if len(entry) == 2 && isEmpty(entry[1]) {
		end, _ := s.afterColon(entry[0])
		return end
	}
	return s.end(entry[len(entry)-1])
}

// end is the offset after the last byte of n, before any comment or line break.
func (s *source) end(n *Node) int {
	if n.Kind == yaml.AliasNode {
		return s.start(n) + len("*") + len(n.Value)
	}
	if len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 {
		return s.entryEnd(n.Content[len(n.Content)-stride(n):])
	}
	start, propertiesEnd := s.content(n)
	switch {
	case n.Kind != yaml.ScalarNode:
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
	start, _ := s.content(n)
	return n.Kind == yaml.SequenceNode || s.at(start) == '{'
}

func (s *source) flowEnd(n *Node, start int) int {
	i := start + 1
	if len(n.Content) > 0 {
		s.unsure = true
		bracketed := s.isBracketed(n)
		if i = s.entryEnd(n.Content[len(n.Content)-stride(n):]); !bracketed {
			return i
		}
	}
	if i = s.nextToken(i); s.at(i) == ',' {
		i = s.nextToken(i + 1)
	}
	return min(i+1, len(s.text))
}

func (s *source) quotedEnd(start int) int {
	quote := s.at(start)
	for i := start + 1; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case quote == '"' && c == '\\', quote == '\'' && c == quote && s.at(i+1) == quote:
			i++
		case c == quote:
			return i + 1
		}
	}
	return len(s.text)
}

// blockEnd includes the blank lines that are part of the value.
func (s *source) blockEnd(n *Node, start int) int {
	end, text := start, strings.TrimRight(n.Value, " \t\n\u2028\u2029")
	tail := n.Value[len(text):]
	if text != "" {
		end = s.skipText(s.lineEnd(start), text)
	}
	s.unsure = s.unsure || text == "" || tail != "" && tail != "\n"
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
		for size := s.blankAt(i); size > 0; size = s.blankAt(i) {
			i += size
		}
		i, j = i+1, j+1
	}
	return min(i, len(s.text))
}
