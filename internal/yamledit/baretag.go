package yamledit

import (
	"bytes"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// To Kubernetes a lone "!" makes a scalar a string. The parser drops it without a trace.

func mayHaveBareTag(text []byte) bool {
	s := source{text: text}
	for i := 0; ; i++ {
		skip := bytes.IndexByte(text[i:], '!')
		if skip < 0 {
			return false
		}
		if i += skip; !unicode.IsLetter(rune(s.at(i-1))) && (s.at(i+1) == 0 || s.at(i+1) == '<' || s.blankAt(i+1) > 0) {
			return true
		}
	}
}

func (s *source) markBareTags(n *Node) {
	start, _ := s.content(n)
	isOwn := len(n.Content) == 0 || start < s.start(n.Content[0]) // and not the first key's
	if n.Style&yaml.TaggedStyle == 0 && n.Kind != yaml.AliasNode && s.at(start) == '!' && isOwn {
		if n.Style |= yaml.TaggedStyle; n.Kind == yaml.ScalarNode && !isMerge(n) {
			n.Tag = "!!str"
		}
	}
	for _, child := range n.Content {
		s.markBareTags(child)
	}
}
