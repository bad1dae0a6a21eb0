package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Parsed is a document and its objects: none, one, or the items of a List.
type Parsed struct {
	Document
	Objects []*Object
	yaml    *yamledit.Doc
}

// Parse reads the objects in d.
func (d Document) Parse() (*Parsed, error) {
	doc, err := yamledit.Parse(d.Text)
	if err != nil {
		return nil, d.locate(d.guessObject(), err)
	}
	p := &Parsed{Document: d, yaml: doc}
	if yamledit.TypeOf(doc.Root) == yamledit.Null {
		return p, nil
	}
	return p, p.collect(doc.Root, &Object{Source: d.Source})
}

// Root is the document's top node as it was parsed.
func (p *Parsed) Root() *yamledit.Node { return p.yaml.Root }

// IsList follows Kubernetes, to which the items count and the kind does not.
func IsList(n *yamledit.Node) bool {
	items := yamledit.Get(n, "items")
	return yamledit.TypeOf(items) == yamledit.List ||
		items != nil && yamledit.TypeOf(items) == yamledit.Null && strings.HasSuffix(yamledit.Text(yamledit.Get(n, "kind")), "List")
}

func (p *Parsed) collect(n *yamledit.Node, list *Object) error {
	o := &Object{
		Node:       n,
		APIVersion: yamledit.Text(yamledit.Get(n, "apiVersion")),
		Kind:       yamledit.Text(yamledit.Get(n, "kind")),
		doc:        p.Document,
	}
	if list.Node != nil {
		o.List = cmp.Or(list.List, list)
	}
	o.Source = cmp.Or(o.Annotation(FilenameAnnotation), list.Source)
	if o.APIVersion == "" && o.Kind == "" { // as in a ConfigMapList
		o.APIVersion, o.Kind = list.APIVersion, strings.TrimSuffix(list.Kind, "List")
	}
	switch t := yamledit.TypeOf(n); {
	case t != yamledit.Map:
		return o.doc.locate("", yamledit.Errorf(n, "found %s where a Kubernetes object should be", t))
	case o.Kind == "":
		return o.Errorf(n, "not a Kubernetes object: it has no kind")
	case IsList(n):
		for _, item := range yamledit.Items(yamledit.Get(n, "items")) {
			if err := p.collect(item, o); err != nil {
				return err
			}
		}
		return nil
	case o.APIVersion == "":
		return o.Errorf(n, "not a Kubernetes object: it has no apiVersion")
	}
	p.Objects = append(p.Objects, o)
	return nil
}

// Edited returns the document with the changes made to its objects. Its text
// is empty if no object is left.
func (p *Parsed) Edited() (Document, error) {
	out := p.Document
	if !slices.ContainsFunc(p.Objects, func(o *Object) bool { return o.Node != nil }) {
		out.Text = nil
		return out, nil
	}
	rest := p.Objects
	var rebuild func(int, *yamledit.Node) (*yamledit.Node, error)
	rebuild = func(_ int, n *yamledit.Node) (*yamledit.Node, error) {
		if !IsList(n) {
			n, rest = rest[0].Node, rest[1:]
			return n, nil
		}
		items, err := yamledit.MapItems(yamledit.Get(n, "items"), rebuild)
		return yamledit.With(n, "items", items), err
	}
	root, err := rebuild(0, p.yaml.Root)
	if err != nil {
		return out, err
	}
	if out.Text, err = p.yaml.Rewrite(root); errors.Is(err, yamledit.ErrLayout) {
		return Encode(root, p.Source), nil
	}
	return out, err
}

// Encode returns a new document that holds n, under Helm's comment for source.
func Encode(n *yamledit.Node, source string) Document {
	doc := Document{Source: source, Line: 1}
	if source != "" {
		doc.Text = []byte(SourcePrefix + source + "\n")
	}
	doc.Text = append(doc.Text, yamledit.Encode(n)...)
	return doc
}

// ParseAll parses docs on all cores.
func ParseAll(docs []Document) ([]*Parsed, error) {
	parsed := make([]*Parsed, len(docs))
	return parsed, Each(docs, func(i int) (err error) {
		parsed[i], err = docs[i].Parse()
		return err
	})
}

// Objects returns the objects in a stream.
func Objects(stream []byte) ([]*Object, error) {
	docs, _, err := Split(stream)
	if err != nil {
		return nil, err
	}
	parsed, err := ParseAll(docs)
	if err != nil {
		return nil, err
	}
	return ObjectsOf(parsed), nil
}

// ObjectsOf returns the objects of all docs, in order.
func ObjectsOf(docs []*Parsed) []*Object {
	var objects []*Object
	for _, doc := range docs {
		objects = append(objects, doc.Objects...)
	}
	return objects
}

// EditStream returns the canonical stream after edit has seen each object. edit runs on all cores.
func EditStream(stream []byte, edit func(*Object) error) ([]byte, error) {
	docs, _, err := Split(stream)
	if err != nil {
		return nil, err
	}
	err = Each(docs, func(i int) error {
		p, err := docs[i].Parse()
		if err != nil {
			return err
		}
		for _, o := range p.Objects {
			if err := edit(o); err != nil {
				return err
			}
		}
		docs[i], err = p.Edited()
		return err
	})
	if err != nil {
		return nil, err
	}
	return Join(docs), nil
}

// guessObject names the object in a document that does not parse.
func (d Document) guessObject() string {
	var kind, name, indent string
	inMetadata := false
	for line := range bytes.Lines(d.Text) {
		key, value, _ := strings.Cut(string(line), ":")
		value = strings.Trim(value, " \t\n\"'")
		switch {
		case isComment(line):
		case line[0] != ' ':
			if inMetadata, indent = key == "metadata", ""; key == "kind" {
				kind = value
			}
		case inMetadata && name == "":
			// A name at another depth may be a Secret's data.
			if indent = cmp.Or(indent, strings.TrimSuffix(key, strings.TrimLeft(key, " "))); key == indent+"name" {
				name = value
			}
		}
	}
	return objectName(kind, name)
}
