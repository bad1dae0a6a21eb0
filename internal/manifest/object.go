package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Annotations that carry meaning.
const (
	// FilenameAnnotation is how Helm 4 tells a post-renderer an object's template.
	FilenameAnnotation = "postrenderer.helm.sh/postrender-filename"
	HookAnnotation     = "helm.sh/hook"
	// PolicyAnnotation, set to "keep", makes Helm leave an object that the release drops.
	PolicyAnnotation = "helm.sh/resource-policy"
	// FormerNamesAnnotation lists the names that an object had before kustomize renamed it, joined by commas.
	FormerNamesAnnotation = "internal.config.kubernetes.io/previousNames"
	// VolatileAnnotation lists the annotations that a diff ignores, sorted and joined by commas.
	VolatileAnnotation = "helm-stamp/volatile"
)

// Object is one Kubernetes object in a document.
type Object struct {
	// Node is the object. An edit replaces it, and nil deletes the object.
	Node             *yamledit.Node
	APIVersion, Kind string
	// Source is the template that rendered the object, if known.
	Source string
	// List is the document's top-level List, if the object is an item.
	List *Object
	doc  Document
}

// Group is the API group, which is empty for the core group.
func (o *Object) Group() string {
	group, _, found := strings.Cut(o.APIVersion, "/")
	if !found {
		return ""
	}
	return group
}

// Name is the object's name, or its generateName.
func (o *Object) Name() string {
	metadata := yamledit.Get(o.Node, "metadata")
	name := yamledit.Text(yamledit.Get(metadata, "name"))
	return cmp.Or(name, yamledit.Text(yamledit.Get(metadata, "generateName")))
}

// Namespace is the namespace that the object states, if any.
func (o *Object) Namespace() string {
	return yamledit.Text(yamledit.Get(o.Node, "metadata", "namespace"))
}

// Annotation returns the value of an annotation, or "".
func (o *Object) Annotation(key string) string {
	return yamledit.Text(yamledit.Get(o.Node, "metadata", "annotations", key))
}

// WithFilename returns the object n with its [FilenameAnnotation] set.
func WithFilename(n *yamledit.Node, filename string) *yamledit.Node {
	keys := []string{"metadata", "annotations"}
	annotations := yamledit.WithString(yamledit.Get(n, keys...), FilenameAnnotation, filename)
	return yamledit.WithPath(n, keys, annotations)
}

// IsHook reports whether Helm runs the object as a hook or a test. Of a List,
// Helm looks only at the wrapper.
func (o *Object) IsHook() bool {
	if o.List != nil {
		return o.List.IsHook()
	}
	return yamledit.Get(o.Node, "metadata", "annotations", HookAnnotation) != nil
}

// IsKept reports whether the object asks Helm to leave it when the release drops it.
func (o *Object) IsKept() bool { return o.Annotation(PolicyAnnotation) == "keep" }

// VolatileKeys returns the keys that the object's [VolatileAnnotation] lists.
func (o *Object) VolatileKeys() []string {
	return strings.FieldsFunc(o.Annotation(VolatileAnnotation), func(r rune) bool { return r == ',' || r == ' ' })
}

// DropAnnotations removes annotations, and their map if that empties it.
func (o *Object) DropAnnotations(keys ...string) {
	metadata := yamledit.Get(o.Node, "metadata")
	before := yamledit.Get(metadata, "annotations")
	after := yamledit.WithoutKeys(before, keys...)
	switch {
	case after == before:
	case len(yamledit.Entries(after)) == 0:
		o.Node = yamledit.With(o.Node, "metadata", yamledit.Without(metadata, "annotations"))
	default:
		o.Node = yamledit.With(o.Node, "metadata", yamledit.With(metadata, "annotations", after))
	}
}

// DropVolatile removes [VolatileAnnotation] and the given keys, but for those in keep.
func (o *Object) DropVolatile(keys, keep []string) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(keep, key) })
	o.DropAnnotations(append(keys, VolatileAnnotation)...)
}

// String returns Kind/name.
func (o *Object) String() string { return objectName(o.Kind, o.Name()) }

func objectName(kind, name string) string { return strings.Trim(kind+"/"+name, "/") }
