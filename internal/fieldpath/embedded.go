package fieldpath

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// maxEmbeddedDepth keeps a value such as "[[[[…" from making paths without end.
const maxEmbeddedDepth = 64

// Embedded returns the map or list that text holds as JSON or YAML, or nil.
func Embedded(text string) *node {
	root, _ := parseEmbedded(text)
	return root
}

// parseEmbedded also returns the YAML document, if the text is one. Some JSON is not.
func parseEmbedded(text string) (*node, *yamledit.Doc) {
	trimmed := strings.TrimSpace(text)
	isBracketed := strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")
	if !isBracketed && !strings.Contains(text, "\n") {
		return nil, nil // "note: see below" is a sentence
	}
	var root *node
	doc, err := yamledit.Parse([]byte(text))
	if err == nil {
		root = doc.Root
	} else if isBracketed {
		root, _ = yamledit.FromJSON([]byte(text)) // nil if it is not JSON either
	}
	isCollection := yamledit.TypeOf(root) == yamledit.Map || yamledit.TypeOf(root) == yamledit.List
	if !isCollection || !isPlainData(root, 0) {
		return nil, nil
	}
	return root, doc
}

// isPlainData tells data from other text that happens to parse, such as a
// template's {{ braces }} or a log whose "keys" repeat.
func isPlainData(n *node, depth int) bool {
	if depth > maxEmbeddedDepth {
		return false
	}
	if n.Alias != nil {
		return true // its anchor is checked where it stands
	}
	if yamledit.TypeOf(n) == yamledit.Map {
		seen := make(map[string]bool, len(n.Content)/2)
		for i := 0; i < len(n.Content); i += 2 {
			key := yamledit.Resolve(n.Content[i])
			if yamledit.TypeOf(key) == yamledit.Map || yamledit.TypeOf(key) == yamledit.List || seen[yamledit.Text(key)] {
				return false
			}
			seen[yamledit.Text(key)] = true
		}
	}
	for _, child := range n.Content {
		if !isPlainData(child, depth+1) {
			return false
		}
	}
	return true
}

// removeFromText cuts the values out of the text and leaves all else as it is,
// so that any other change to the text, even to a comment, is still a change.
func (s Set) removeFromText(n *node) *node {
	text, isEncoded := fromBase64(yamledit.Text(n))
	root, doc := parseEmbedded(text)
	if root == nil {
		return n
	}
	edited, _ := s.Remove(root, nil)
	if edited == root {
		return n
	}
	left, err := rewrite(doc, edited)
	switch {
	case err != nil:
		return n // still a change, which is the safe side
	case isEncoded:
		return yamledit.NewString(base64.StdEncoding.EncodeToString(left))
	}
	return yamledit.NewString(string(left))
}

func rewrite(doc *yamledit.Doc, root *node) ([]byte, error) {
	if doc == nil {
		return yamledit.JSON(root), nil
	}
	return doc.Rewrite(root)
}

// fromBase64 decodes the text of a file in a Secret's data, and returns any other text as it is.
func fromBase64(text string) (_ string, isEncoded bool) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(decoded) == 0 || !utf8.Valid(decoded) {
		return text, false
	}
	return string(decoded), true
}
