package helm4fix

import (
	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// withListItems puts the items of each List before it. The List stays among
// the objects, since some versions of Helm 4 unwrap only a List that is alone in its file.
func withListItems(objects []*object) []*object {
	var all []*object
	for _, o := range objects {
		if kind := kindOf(o.root); kind == "List" || kind == "ResourceList" {
			for _, item := range yamledit.Items(yamledit.Get(o.root, "items")) {
				all = append(all, &object{doc: o.doc, root: item, template: o.template, list: o})
			}
		}
		all = append(all, o)
	}
	return all
}

// rewrapLists puts the items that Helm 4 took out of a List back into it. Helm
// reads a document's hook, resource policy and place in the order of
// installation from the List alone, and never from its items.
func rewrapLists(objects, plainObjects []*object, originalOf map[*object]*object) error {
	hasAnnotatedList := map[string]bool{}
	for _, o := range plainObjects {
		if o.list != nil && len(yamledit.Entries(annotationsOf(o.list.root))) > 0 {
			hasAnnotatedList[o.template] = true
		}
	}
	itemsOf := map[*object][]*document{}
	for _, o := range objects {
		original := originalOf[o]
		switch {
		case original != nil && original.list != nil:
			itemsOf[original.list] = append(itemsOf[original.list], o.doc)
		case original == nil && hasAnnotatedList[o.template] && !isHook(o.root):
			return o.doc.errorf(o.root, "Helm 4 may have taken this object out of a List with annotations, and it cannot be put back because the template's objects differ from one render to the next; annotate each object instead of the List")
		}
	}
	for list, docs := range itemsOf {
		var items []*node
		for _, doc := range docs {
			items = append(items, withoutAnnotations(doc.root, manifest.FilenameAnnotation))
			doc.remove()
		}
		wrapper := yamledit.With(list.root, "items", yamledit.WithItems(nil, items))
		docs[0].replace(withFilenameOnlyInPlace(wrapper, yamledit.NewStyled(list.template, yaml.SingleQuotedStyle)))
	}
	return nil
}
