// Package resource gives each object in a manifest an identity and a text of
// its own, whether it is a document or an item of a List.
package resource

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

const baseNameAnnotation = "helm-diff/base-name"

// Resource is an object and the document that holds it.
type Resource struct {
	Object
	// Parsed has a kind and an apiVersion, even if it inherits them from its List.
	Parsed manifest.Object
	Doc    *manifest.Parsed
	// Index is the object's place in Doc.Objects.
	Index int
	// File is the file that holds the object, and Release what its path says
	// of the release. Both are empty unless folders are compared.
	File, Release string
}

// ParseAll returns the objects in docs, in order. It runs on all cores.
func ParseAll(docs []manifest.Document) ([]*Resource, error) {
	byDoc := make([][]*Resource, len(docs))
	err := manifest.Each(docs, func(i int) error {
		doc, err := docs[i].Parse()
		if err != nil {
			return err
		}
		for index := range doc.Objects {
			byDoc[i] = append(byDoc[i], newResource(doc, index))
		}
		return nil
	})
	return slices.Concat(byDoc...), err
}

func newResource(doc *manifest.Parsed, index int) *Resource {
	o := doc.Objects[index]
	r := &Resource{Parsed: *o, Doc: doc, Index: index}
	r.Object = Object{
		APIVersion: o.APIVersion,
		Kind:       o.Kind,
		Namespace:  o.Namespace(),
		Name:       yamledit.Text(yamledit.Get(o.Node, "metadata", "name")),
		BaseName:   o.Annotation(baseNameAnnotation),
		// Helm reads this from the document, so an item is a hook if its List is.
		Hook:   yamledit.Text(yamledit.Get(doc.Root(), "metadata", "annotations", manifest.HookAnnotation)),
		Source: o.Source,
		Text:   doc.Text,
	}
	if r.InList() {
		withVersion := yamledit.WithString(o.Node, "apiVersion", o.APIVersion)
		r.Parsed.Node = yamledit.WithString(withVersion, "kind", o.Kind)
		r.Text = manifest.Encode(r.Parsed.Node, r.Source).Text
	}
	return r
}

// Written returns the object's node as its document has it.
func (r *Resource) Written() *yamledit.Node { return r.Doc.Objects[r.Index].Node }

// InList reports whether the object is an item of a List.
func (r *Resource) InList() bool { return r.Written() != r.Doc.Root() }

// Rewrite returns doc with nodes in place of its objects. A nil node removes one.
func Rewrite(doc *manifest.Parsed, nodes ...*yamledit.Node) (manifest.Document, error) {
	edited := *doc
	edited.Objects = make([]*manifest.Object, len(nodes))
	for i, n := range nodes {
		edited.Objects[i] = &manifest.Object{Node: n}
	}
	return edited.Edited()
}
