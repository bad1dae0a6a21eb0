// Package resource gives each object in a manifest an identity and a text of
// its own, whether it is a document or an item of a List.
package resource

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

const baseNameAnnotation = "helm-diff/base-name"

// Info converts to diffcompat.Object, which describes the fields.
type Info struct {
	APIVersion, Kind string
	Namespace, Name  string
	BaseName         string
	Hook             string
	Source           string
	Text             []byte
}

// Resource is an object and the document that holds it.
type Resource struct {
	Info
	// Object has a kind and an apiVersion, even if it inherits them from its List.
	Object manifest.Object
	Doc    *manifest.Parsed
	// Index is the object's place in Doc.Objects.
	Index int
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
	r := &Resource{Object: *o, Doc: doc, Index: index, Info: Info{
		APIVersion: o.APIVersion,
		Kind:       o.Kind,
		Namespace:  o.Namespace(),
		Name:       yamledit.Text(yamledit.Get(o.Node, "metadata", "name")),
		BaseName:   o.Annotation(baseNameAnnotation),
		// Helm reads this from the document, so an item is a hook if its List is.
		Hook:   yamledit.Text(yamledit.Get(doc.Root(), "metadata", "annotations", manifest.HookAnnotation)),
		Source: o.Source,
		Text:   doc.Text,
	}}
	if r.InList() {
		r.Object.Node = yamledit.WithString(yamledit.WithString(o.Node, "apiVersion", o.APIVersion), "kind", o.Kind)
		r.Text = manifest.Encode(r.Object.Node, r.Source).Text
	}
	return r
}

// InList reports whether the object is an item of a List.
func (r *Resource) InList() bool { return r.Doc.Objects[r.Index].Node != r.Doc.Root() }

// Rewrite returns doc with nodes in place of its objects. A nil node removes one.
func Rewrite(doc *manifest.Parsed, nodes ...*yamledit.Node) (manifest.Document, error) {
	edited := *doc
	edited.Objects = make([]*manifest.Object, len(nodes))
	for i, n := range nodes {
		edited.Objects[i] = &manifest.Object{Node: n}
	}
	return edited.Edited()
}
