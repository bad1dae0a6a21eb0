// Package diffcompat splits a Helm manifest into objects, keys them as
// helm-diff does, and writes a stream that every version of helm-diff reads
// whole. The compare package below it compares two streams.
package diffcompat

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/resource"
)

// Object is one Kubernetes object in a stream. It has these fields:
//
//	APIVersion, Kind string
//	Namespace, Name  string // as the object states them, so they may be empty
//	BaseName         string // the helm-diff/base-name annotation
//	Hook             string // the events on which Helm runs it, if it is a hook
//	Source           string // the template that rendered it, if known
//	Text             []byte // the object as a YAML document with no separator
//
// Text keeps its bytes, but for line endings, unless the object is an item of a
// List. The method Key(namespace) returns the object's [Key] in a release that
// is installed in that namespace.
type Object = resource.Object

// Key identifies an object from one revision of a release to the next, by
// Namespace, Name, Kind and API. API is the group, or the version for the core
// group. It prints as in helm-diff: "books, ledger, Deployment (apps)".
type Key = resource.Key

// Split returns the objects in a stream, with Lists flattened. Its errors give
// the template, the object and the line, and never quote a value.
func Split(stream []byte) ([]Object, error) {
	docs, _, err := manifest.Split(stream)
	if err != nil {
		return nil, err
	}
	resources, err := resource.ParseAll(docs)
	if err != nil {
		return nil, err
	}
	objects := make([]Object, len(resources))
	for i, r := range resources {
		objects[i] = r.Object
	}
	return objects, nil
}

// Join returns the canonical stream: a bare "---" line before each object and
// a final newline, or a lone separator if there is no object.
func Join(objects []Object) []byte {
	docs := make([]manifest.Document, len(objects))
	for i, o := range objects {
		docs[i].Text = o.Text
		if len(o.Text) > 0 && !bytes.HasSuffix(o.Text, []byte("\n")) {
			docs[i].Text = append(slices.Clip(o.Text), '\n')
		}
	}
	return manifest.Join(docs)
}

// JoinJSON returns a stream of objects that are each a JSON text, as an API server sends them.
func JoinJSON(objects [][]byte) []byte {
	var stream bytes.Buffer
	for _, object := range objects {
		stream.WriteString("---\n")
		for _, char := range string(bytes.TrimSpace(object)) {
			if isOnlyJSON(char) {
				fmt.Fprintf(&stream, `\u%04x`, char)
			} else {
				stream.WriteRune(char)
			}
		}
		stream.WriteByte('\n')
	}
	return stream.Bytes()
}

// isOnlyJSON reports whether YAML refuses char in a string, or takes it for a line break.
func isOnlyJSON(char rune) bool {
	return char >= 0x7f && char <= 0x9f || slices.Contains([]rune{0x2028, 0x2029, 0xfeff, 0xfffe, 0xffff}, char)
}
