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
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Node is the parser's node, the same type as kyaml's.
type Node = yaml.Node

// Doc is one YAML document and the text that it was parsed from.
type Doc struct {
	// Root is nil for a document that holds only comments.
	Root *Node
	text []byte
}

// Error is a fault in a document. It never quotes a value, which may be secret.
type Error struct {
	Line int // 0 when unknown
	Msg  string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Msg
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Msg)
}

// Errorf returns an [Error] at the line of n, which may be nil.
func Errorf(n *Node, format string, args ...any) error {
	err := &Error{Msg: fmt.Sprintf(format, args...)}
	if n != nil {
		err.Line = n.Line
	}
	return err
}

// InFile gives an [Error] the form file:line: message. Others pass unchanged.
func InFile(path string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return fmt.Errorf("%s:%d: %s", path, max(e.Line, 1), e.Msg)
	}
	return err
}

// Parse reads UTF-8 text that holds at most one document.
func Parse(text []byte) (*Doc, error) {
	doc := &Doc{text: text}
	for node, err := range documents(text) {
		switch {
		case err != nil:
			return nil, err
		case doc.Root == nil:
			doc.Root = node.Content[0]
		case !isEmpty(node.Content[0]):
			return nil, Errorf(node, "a second document starts here; only one is allowed")
		}
	}
	if doc.Root != nil && mayHaveBareTag(text) {
		(&source{text: text}).markBareTags(doc.Root)
	}
	return doc, nil
}

// ParseAll reads every document in text. An alias may name an anchor in an
// earlier document.
func ParseAll(text []byte) ([]*Node, error) {
	var roots []*Node
	for node, err := range documents(text) {
		if err != nil {
			return nil, err
		}
		roots = append(roots, node.Content[0])
	}
	return roots, nil
}

func documents(text []byte) func(func(*Node, error) bool) {
	return func(yield func(*Node, error) bool) {
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		for {
			node := new(Node)
			err := decoder.Decode(node)
			switch {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				err = syntaxError(err, text)
			default:
				err = checkLimits(node.Content[0])
			}
			if !yield(node, err) || err != nil {
				return
			}
		}
	}
}

func syntaxError(err error, text []byte) error {
	out := &Error{Msg: strings.TrimPrefix(err.Error(), "yaml: ")}
	if rest, ok := strings.CutPrefix(out.Msg, "line "); ok {
		number, msg, _ := strings.Cut(rest, ": ")
		out.Line, _ = strconv.Atoi(number)
		out.Msg = msg
	}
	if strings.HasPrefix(out.Msg, "unknown anchor") {
		// The "anchor" is usually an unquoted password that starts with a star.
		out.Msg = "a value starts with * but names no anchor; quote it"
	}
	out.Msg = "invalid YAML: " + out.Msg + invisibleCause(text, out.Line)
	return out
}

// invisibleCause names what an editor does not show. The parser's line may be one off.
func invisibleCause(text []byte, near int) string {
	number := 0
	for line := range bytes.Lines(text) {
		line = bytes.TrimLeft(line, " ")
		switch number++; {
		case number < near-1:
		case number <= near+1 && bytes.HasPrefix(line, []byte("\t")):
			return "; a tab indents a line here, and YAML takes only spaces"
		case bytes.HasPrefix(line, []byte("\u00a0")) || bytes.Contains(line, []byte(":\u00a0")):
			return "; a no-break space (U+00A0) stands here or below, where YAML needs a space"
		}
	}
	return ""
}
