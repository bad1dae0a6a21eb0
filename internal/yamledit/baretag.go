package yamledit

import (
	"bytes"
	"unicode"
)

// To Kubernetes a lone "!" makes a scalar a string. The parser drops it without a trace.

func mayHaveBareTag(text []byte) bool {
	s := source{text: text}
	for i := 0; ; i++ {
		skip := bytes.IndexByte(text[i:], '!')
		if skip < 0 {
			return false
		}
		i += skip
		endsWord := s.at(i-1) < unicode.MaxASCII && unicode.IsLetter(rune(s.at(i-1)))
		standsAlone := s.at(i+1) == 0 || s.at(i+1) == '<' || s.blankAt(i+1) > 0
		if standsAlone && !endsWord {
			return true
		}
	}
}

func (s *source) markBareTags(root *Node) {
	owners := map[int]*Node{}
	s.findTags(root, owners)
	for _, n := range owners {
		if n.Style&tagged != 0 {
			continue
		}
		n.Style |= tagged
		switch {
		case n.Kind != scalarNode:
		case n.Value == "<<": // quoted or not
			n.Tag = "!!merge"
		default:
			n.Tag = "!!str"
		}
	}
}

// findTags records the node that each "!" belongs to. Of the nodes that seem
// to start at one, such as a map and its first key, that is the last.
func (s *source) findTags(n *Node, owners map[int]*Node) {
	start := s.start(n)
	if n.Anchor != "" && s.at(start) == '&' {
		start = s.nextToken(start + len("&") + len(n.Anchor))
	}
	if s.at(start) == '!' {
		owners[start] = n
	}
	for _, child := range n.Content {
		s.findTags(child, owners)
	}
}
