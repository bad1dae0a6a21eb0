package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Error is a fault at a place in a stream. It never quotes a value, which may be secret.
type Error struct {
	// Template is the template that rendered the object, or "" if that is unknown.
	Template string
	// Object is the object as Kind/name, or "" if that is unknown.
	Object string
	// Line is the line in the stream, counted from 1.
	Line int
	// Msg says what is wrong.
	Msg string
}

func (e *Error) Error() string {
	place := fmt.Sprintf("line %d", e.Line)
	if e.Object != "" {
		place = e.Object + ", " + place
	}
	if e.Template != "" {
		place = e.Template + ": " + place
	}
	return place + ": " + e.Msg
}

// Errorf returns an [Error] that names the template, the object and the line of
// at. If at has no line, it gives the object's.
func (o *Object) Errorf(at *yamledit.Node, format string, args ...any) error {
	if at == nil || at.Line == 0 {
		at = o.Node
	}
	doc := o.doc
	doc.Source = o.Source
	return doc.locate(o.String(), yamledit.Errorf(at, format, args...))
}

// locate turns a line in the document into a line in the stream.
func (d Document) locate(object string, err error) error {
	if e, ok := errors.AsType[*yamledit.Error](err); ok {
		return d.errorAt(max(e.Line, 1), object, e.Msg)
	}
	return err
}

func (d Document) errorAt(line int, object, msg string) error {
	return &Error{Template: d.Source, Object: object, Line: d.Line + line - 1, Msg: msg}
}

// guessObject names the object in a document that does not parse.
func (d Document) guessObject() string {
	var kind, name string
	var inMetadata bool
	var fieldIndent int // of the keys of metadata; a name at another depth may be a Secret's data
	for line := range bytes.Lines(d.Text) {
		if isComment(line) {
			continue
		}
		indent := indentOf(line)
		key, value, _ := strings.Cut(string(line[indent:]), ":")
		value = strings.Trim(value, " \t\n\"'")
		switch {
		case indent == 0:
			inMetadata = key == "metadata"
			fieldIndent = 0
			if key == "kind" {
				kind = value
			}
		case inMetadata && name == "":
			fieldIndent = cmp.Or(fieldIndent, indent)
			if indent == fieldIndent && key == "name" {
				name = value
			}
		}
	}
	return objectName(kind, name)
}
