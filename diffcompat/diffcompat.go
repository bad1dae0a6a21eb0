// Package diffcompat splits a Helm manifest into objects, keys them as
// helm-diff does, and writes a stream that every version of helm-diff reads
// whole. The compare package below it compares two streams.
package diffcompat

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Object is one Kubernetes object in a stream.
type Object struct {
	APIVersion, Kind string
	// Namespace and Name are as the object states them, and may be empty.
	Namespace, Name string
	// BaseName is the helm-diff/base-name annotation.
	BaseName string
	// Hook lists the events on which Helm runs the object, if it is a hook.
	Hook string
	// Source is the template that rendered the object, if known.
	Source string
	// Text is the object as a YAML document with no separator. It keeps its
	// bytes, but for line endings, unless it is an item of a List.
	Text []byte
}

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
		objects[i] = Object(r.Info)
	}
	return objects, nil
}

// Join returns the canonical stream: a bare "---" line before each object and
// a final newline, or a lone separator if there is no object.
func Join(objects []Object) []byte {
	docs := make([]manifest.Document, len(objects))
	for i, o := range objects {
		docs[i].Text = o.Text
		if n := len(o.Text); n > 0 && o.Text[n-1] != '\n' {
			docs[i].Text = append(o.Text[:n:n], '\n')
		}
	}
	return manifest.Join(docs)
}

// Key identifies an object from one revision of a release to the next.
type Key struct {
	Namespace, Name, Kind string
	// API is the API group, or the version for the core group.
	API string
}

// Key returns the key of o in a release that is installed in namespace. As in
// helm-diff, that namespace fills in for cluster-scoped kinds too.
func (o Object) Key(namespace string) Key {
	api, _, _ := strings.Cut(o.APIVersion, "/")
	return Key{Namespace: cmp.Or(o.Namespace, namespace), Name: cmp.Or(o.BaseName, o.Name), Kind: o.Kind, API: api}
}

// String returns the key as helm-diff prints it: "books, ledger, Deployment (apps)".
func (k Key) String() string {
	return fmt.Sprintf("%s, %s, %s (%s)", k.Namespace, k.Name, k.Kind, k.API)
}
