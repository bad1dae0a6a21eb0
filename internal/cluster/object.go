package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Ref names an object.
type Ref struct {
	APIVersion, Kind string
	// Namespace is empty for a cluster-scoped object.
	Namespace, Name string
	// Source is the template that rendered the object, if known.
	Source string
}

// String returns Kind/name.
func (r Ref) String() string { return r.Kind + "/" + r.Name }

// Located puts the template, if known, before the object's name.
func (r Ref) Located() string {
	if r.Source == "" {
		return r.String()
	}
	return r.Source + ": " + r.String()
}

func (r Ref) gvk() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// is reports whether the object is of a kind, given as Kind or Kind.group.
func (r Ref) is(groupKind string) bool { return r.gvk().GroupKind().String() == groupKind }

// identity is what makes two objects one to Helm. The version is no part of it.
type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

func (r Ref) identity() identity {
	return identity{kind: r.gvk().GroupKind(), namespace: r.Namespace, name: r.Name}
}

// object is an object of a manifest.
type object struct {
	Ref
	// body is nil if only the head was read. It is shared, so it is cloned before any change.
	body fields
	// inList is true for an item of a List.
	inList bool
	// plural names the kind in a URL. It is empty if the cluster doesn't serve the kind.
	plural string
	// lookupErr says why it is not known whether the cluster serves the kind.
	lookupErr error
}

// hasGeneratedName reports whether each deploy makes a new object, which the server names.
func (o *object) hasGeneratedName() bool {
	return o.body != nil && textAt(o.body, "metadata", "name") == ""
}

func (o *object) isUnserved() bool { return o.plural == "" && o.lookupErr == nil }

// placed returns the body with a copy of its metadata that states the object's namespace, or none if it has none.
func (o *object) placed() fields {
	body := maps.Clone(o.body)
	if metadata := mapAt(body, "metadata"); metadata != nil {
		body["metadata"] = clone(metadata)
	}
	wrap(body).SetNamespace(o.Namespace)
	return body
}

func (o *object) collectionPath() string {
	path := groupPath(o.APIVersion)
	if o.Namespace != "" {
		path += "/namespaces/" + o.Namespace
	}
	return path + "/" + o.plural
}

func (o *object) path() string { return o.collectionPath() + "/" + o.Name }

func groupPath(apiVersion string) string {
	if strings.Contains(apiVersion, "/") {
		return "/apis/" + apiVersion
	}
	return "/api/" + apiVersion
}

// reader returns the objects in a document, with Lists flattened.
type reader func(manifest.Document) ([]*object, error)

func readStream(stream []byte, read reader) ([]*object, error) {
	docs, _, err := manifest.Split(stream)
	if err != nil {
		return nil, err
	}
	objects := make([][]*object, len(docs))
	err = manifest.Each(docs, func(i int) (err error) {
		objects[i], err = read(docs[i])
		return err
	})
	return slices.Concat(objects...), err
}

// wholeBody reads a document as Helm does. Most are in both manifests, and are decoded once.
func (c *Client) wholeBody(doc manifest.Document) ([]*object, error) {
	body, err := c.documents.get(string(doc.Text), func() (fields, error) { return decodeYAML(doc.Text) })
	if err != nil {
		// The parser's own message can quote a Secret's value.
		return nil, fmt.Errorf("%s: the document at line %d is not a Kubernetes object", cmp.Or(doc.Source, "manifest"), doc.Line)
	}
	return flatten(body, doc.Source), nil
}

// headOnly reads just what names the object, where that can be done safely.
func (c *Client) headOnly(doc manifest.Document) ([]*object, error) {
	head, _ := doc.ParseHead(0)
	if head == nil {
		return c.wholeBody(doc)
	}
	o := head.Objects[0]
	ref := Ref{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace(), Name: o.Name(), Source: doc.Source}
	return []*object{{Ref: ref}}, nil
}

func flatten(body fields, source string) []*object {
	if body == nil {
		return nil
	}
	if _, isList := body["items"]; !isList {
		return []*object{newObject(body, source)}
	}
	var objects []*object
	for _, item := range listAt(body, "items") {
		itemBody := mapAt(item)
		// The items of a typed list, such as a ConfigMapList, need not state their kind.
		if itemBody != nil && itemBody["kind"] == nil && itemBody["apiVersion"] == nil {
			itemBody = maps.Clone(itemBody)
			itemBody["kind"] = strings.TrimSuffix(textAt(body, "kind"), "List")
			itemBody["apiVersion"] = body["apiVersion"]
		}
		objects = append(objects, flatten(itemBody, source)...)
	}
	for _, o := range objects {
		o.inList = true
	}
	return objects
}

func newObject(body fields, source string) *object {
	ref := Ref{
		APIVersion: textAt(body, "apiVersion"),
		Kind:       textAt(body, "kind"),
		Namespace:  textAt(body, "metadata", "namespace"),
		Name:       cmp.Or(textAt(body, "metadata", "name"), textAt(body, "metadata", "generateName")),
		Source:     source,
	}
	return &object{Ref: ref, body: body}
}
