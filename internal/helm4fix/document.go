package helm4fix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

type node = yamledit.Node

// document is a document of a stream, which is parsed only if it needs work.
type document struct {
	manifest.Document
	// root is nil until the document is parsed. An edit replaces it.
	root *node
	// editor is nil if the text cannot be read alone, and so cannot be kept.
	editor *yamledit.Doc
	// lines returns the text in which the nodes' lines count, and parsedLine is its place in the stream.
	lines      func() [][]byte
	parsedLine int
}

func split(stream []byte) ([]*document, error) {
	pieces, _, err := manifest.Split(stream)
	docs := make([]*document, len(pieces))
	for i, piece := range pieces {
		piece.Source = cmp.Or(filenameOf(piece.Text), piece.Source)
		docs[i] = &document{Document: piece}
	}
	return docs, err
}

// filenameOf returns the value of Helm's filename annotation as Helm writes it, or "".
func filenameOf(text []byte) string {
	var filename []byte
	for h := range findAll(text, manifest.FilenameAnnotation+": '") {
		end := bytes.IndexByte(h.after, '\'')
		if end < 0 || bytes.HasPrefix(h.after[end:], []byte("''")) {
			return ""
		}
		if filename != nil && !bytes.Equal(filename, h.after[:end]) {
			return ""
		}
		filename = h.after[:end]
	}
	return string(filename)
}

// filename returns the value of Helm's filename annotation, or nil.
func (d *document) filename() *node {
	if value := yamledit.Get(annotationsOf(d.root), manifest.FilenameAnnotation); value != nil {
		return value
	}
	// A second annotations key may hide the one in which Helm put it.
	if name := filenameOf(d.Text); name != "" {
		return yamledit.NewStyled(name, yaml.SingleQuotedStyle)
	}
	return nil
}

// parse gives each document its root.
func parse(docs []*document) error {
	pieces := make([]manifest.Document, len(docs))
	for i, doc := range docs {
		pieces[i] = doc.Document
	}
	failures := make([]error, len(docs))
	err := manifest.Each(pieces, func(i int) error {
		failures[i] = docs[i].parse()
		return nil
	})
	if failure := cmp.Or(failures...); failure != nil && !parseTogether(docs) {
		return failure
	}
	return err
}

func (d *document) parse() error {
	editor, err := yamledit.Parse(d.Text)
	if err != nil {
		_, located := d.Parse() // its error names the template and the object
		return cmp.Or(located, err)
	}
	d.root = editor.Root
	d.editor = editor
	d.lines = linesOf(d.Text)
	d.parsedLine = d.Line
	return nil
}

// parseTogether reads the documents that failed alone. Helm 4 makes the items
// of a List into documents even if one has an alias for an anchor in another.
func parseTogether(docs []*document) bool {
	var text []byte
	starts := make([]int, len(docs))
	lines := 0
	for i, doc := range docs {
		starts[i] = lines + 1
		lines += 1 + bytes.Count(doc.Text, newline)
		text = append(append(text, "---\n"...), doc.Text...)
	}
	roots, err := yamledit.ParseAll(text)
	if err != nil || len(roots) != len(docs) {
		return false
	}
	sharedLines := linesOf(text)
	for i, doc := range docs {
		if doc.editor == nil {
			doc.root = roots[i]
			doc.lines = sharedLines
			doc.parsedLine = doc.Line - starts[i]
		}
	}
	return true
}

// linesOf splits text on first use. It gives no lines if a line may end in more than a newline.
func linesOf(text []byte) func() [][]byte {
	return sync.OnceValue(func() [][]byte {
		if containsAny(text, []string{"\u2028", "\u2029"}) {
			return nil
		}
		return bytes.Split(text, newline)
	})
}

// replace makes root the whole of the document, whatever its text was.
func (d *document) replace(root *node) {
	d.root = root
	d.editor = nil
}

func (d *document) remove() {
	d.replace(nil)
	d.Text = nil
}

// join returns the canonical stream of docs, with their edits.
func join(docs []*document) ([]byte, error) {
	pieces := make([]manifest.Document, len(docs))
	for i, doc := range docs {
		text, err := doc.editedText()
		if err != nil {
			return nil, err
		}
		pieces[i].Text = text
	}
	return manifest.Join(pieces), nil
}

func (d *document) editedText() ([]byte, error) {
	switch {
	case d.root == nil:
		return d.Text, nil
	case d.editor == nil:
		return yamledit.Encode(d.root), nil
	case d.root == d.editor.Root:
		return d.Text, nil
	}
	text, err := d.editor.Rewrite(d.root)
	if errors.Is(err, yamledit.ErrLayout) {
		return yamledit.Encode(d.root), nil
	}
	return text, err
}

// errorf returns an error that names the template, the object and the line of at.
func (d *document) errorf(at *node, format string, args ...any) error {
	return &manifest.Error{
		Template: d.Source,
		Object:   strings.Trim(kindOf(d.root)+"/"+textAt(d.root, "metadata", "name"), "/"),
		Line:     d.parsedLine + max(at.Line, 1) - 1,
		Msg:      fmt.Sprintf(format, args...),
	}
}

func textAt(n *node, keys ...string) string { return yamledit.Text(yamledit.Get(n, keys...)) }

func kindOf(root *node) string { return textAt(root, "kind") }

func annotationsOf(root *node) *node { return yamledit.Get(root, "metadata", "annotations") }

func isHook(root *node) bool {
	return (&manifest.Object{Node: root}).IsHook()
}
