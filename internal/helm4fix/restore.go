package helm4fix

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Restore undoes Helm 4's first pass. damaged is the stream that it gave the
// post-renderer, and plain is the manifest and hooks of a render with none.
//
// Random text stays as damaged has it, because the release's notes and other
// objects may share it. If that leaves a value in doubt, Restore fails.
func Restore(damaged, plain []byte) ([]byte, error) {
	docs, err := split(damaged)
	if err != nil {
		return nil, err
	}
	plainDocs, err := split(plain)
	if err != nil {
		return nil, err
	}
	suspects, plainSuspects := suspectsOf(docs, plainDocs)
	if err := parse(suspects); err != nil {
		return nil, err
	}
	if err := parse(plainSuspects); err != nil {
		return nil, err
	}

	objects := objectsOf(suspects)
	plainObjects := withListItems(objectsOf(plainSuspects))
	originalOf := pairObjects(objects, plainObjects)
	r := restorer{folds: foldsBefore(suspects), anchored: map[*node]*node{}}
	for _, o := range objects {
		if err := r.restoreObject(o.doc, originalOf[o]); err != nil {
			return nil, err
		}
	}
	if err := rewrapLists(objects, plainObjects, originalOf); err != nil {
		return nil, err
	}
	return join(docs)
}

// RestoreFromStream undoes what the stream itself shows of Helm 4's first pass.
// It leaves alone a stream that shows none.
func RestoreFromStream(damaged []byte) ([]byte, error) {
	docs, err := split(damaged)
	if err != nil {
		return nil, err
	}
	suspects, _ := suspectsOf(docs, nil)
	if err := parse(suspects); err != nil {
		return nil, err
	}
	folds := foldsBefore(suspects)
	for _, o := range objectsOf(suspects) {
		o.doc.root = withFilenameOnlyInPlace(restoreScalars(o.root, folds), o.doc.filename())
	}
	return join(docs)
}

// restoreScalars undoes the damage to block scalars that needs no plain render.
func restoreScalars(root *node, folds map[*node]string) *node {
	last := lastScalar(root)
	hook := isHook(root)
	return yamledit.Walk(root, func(_ string, n *node) *node {
		scalar := yamledit.Resolve(n)
		text, damaged := folds[scalar]
		if !damaged {
			text = scalar.Value
		}
		// A plain render has a blank line after each document but a hook, and |+ keeps it.
		if scalar == last && !hook && yamledit.IsBlock(scalar) && keepsNewlines(text) {
			return newBlock(text + "\n")
		}
		if damaged {
			return newBlock(text)
		}
		return n
	})
}

// suspectsOf returns the documents, of both renders, whose templates may have suffered.
func suspectsOf(docs, plainDocs []*document) (suspects, plainSuspects []*document) {
	templates := map[string]bool{}
	for _, doc := range docs {
		if bearsTrace(doc.Document) {
			templates[doc.Source] = true
		}
	}
	for _, doc := range plainDocs {
		if invitesHiddenDamage(doc.Text) {
			templates[doc.Source] = true
		}
	}
	isUnnamed := func(doc *document) bool { return doc.Source == "" }
	if len(templates) > 0 && (slices.ContainsFunc(docs, isUnnamed) || slices.ContainsFunc(plainDocs, isUnnamed)) {
		return docs, plainDocs
	}
	isSound := func(doc *document) bool { return !templates[doc.Source] }
	return slices.DeleteFunc(slices.Clone(docs), isSound), slices.DeleteFunc(slices.Clone(plainDocs), isSound)
}

// object is what Helm 4 gives a post-renderer as one document.
type object struct {
	doc  *document
	root *node
	// template is the path of the template that rendered the object.
	template string
	// list is the List that Helm 4 takes the object out of, if any.
	list *object
}

func objectsOf(docs []*document) []*object {
	var objects []*object
	for _, doc := range docs {
		if yamledit.TypeOf(doc.root) != yamledit.Map {
			continue
		}
		if filename := textAt(annotationsOf(doc.root), manifest.FilenameAnnotation); filename != "" {
			doc.Source = filename
		}
		objects = append(objects, &object{doc: doc, root: doc.root, template: doc.Source})
	}
	return objects
}
