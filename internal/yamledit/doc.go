// Package yamledit edits YAML as nodes and writes the result back as the
// smallest change to the original text.
//
// No operation changes a node. Each returns a copy that shares everything it
// did not touch, so an edit cannot reach the other users of an anchor, and
// [Doc.Rewrite] finds what changed by comparing pointers.
//
// Values mean what they mean to sigs.k8s.io/yaml: scalars are YAML 1.1, and of
// two equal keys the later wins, even over a merge key.
package yamledit

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

// Node is the parser's node, the same type as kyaml's.
type Node = yaml.Node

// Doc is one YAML document and the text that it was parsed from.
type Doc struct {
	// Root is nil for a document that holds only comments.
	Root       *Node
	text       []byte
	line       int // where the document starts
	hasAliases bool
}

// HasAliases reports whether a value is used in more than one place.
func (d *Doc) HasAliases() bool { return d.hasAliases }

// Parse reads UTF-8 text that holds at most one document.
func Parse(text []byte) (*Doc, error) {
	docs, err := parseDocuments(text)
	if err != nil {
		return nil, err
	}
	if len(docs) == 0 {
		return &Doc{text: text}, nil
	}
	for _, later := range docs[1:] {
		if !isEmpty(later.Root) {
			return nil, &Error{Line: later.line, Msg: "a second document starts here; only one is allowed"}
		}
	}
	return docs[0], nil
}

// ParseAll reads every document in text. An alias may name an anchor in an
// earlier document.
func ParseAll(text []byte) ([]*Node, error) {
	docs, err := parseDocuments(text)
	var roots []*Node
	for _, doc := range docs {
		roots = append(roots, doc.Root)
	}
	return roots, err
}

func parseDocuments(text []byte) ([]*Doc, error) {
	if err := CheckSize(text); err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	hasBareTags := mayHaveBareTag(text)
	original := source{text: text}
	var docs []*Doc
	for {
		var document Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return docs, nil
		}
		if err != nil {
			return nil, syntaxError(err, text)
		}
		doc := &Doc{Root: document.Content[0], text: text, line: document.Line}
		doc.hasAliases, err = validate(doc.Root)
		if err != nil {
			return nil, err
		}
		if hasBareTags {
			original.markBareTags(doc.Root)
		}
		docs = append(docs, doc)
	}
}
