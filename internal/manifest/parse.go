package manifest

import (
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
	if d.frame != nil {
		return d.parsePiece()
	}
	doc, err := yamledit.Parse(d.Text)
	if err != nil {
		return nil, d.locate(d.guessObject(), err)
	}
	p := &Parsed{Document: d, yaml: doc}
	if yamledit.TypeOf(doc.Root) == yamledit.Null {
		return p, nil
	}
	return p, p.collect(doc.Root, nil)
}

// Root is the document's top node as it was parsed.
func (p *Parsed) Root() *yamledit.Node { return p.yaml.Root }

// IsList follows Kubernetes, to which the items count and the kind does not.
func IsList(n *yamledit.Node) bool {
	items := yamledit.Get(n, "items")
	if items != nil && yamledit.TypeOf(items) == yamledit.Null {
		return strings.HasSuffix(yamledit.Text(yamledit.Get(n, "kind")), "List")
	}
	return yamledit.TypeOf(items) == yamledit.List
}

// newObject describes n, which is an item of list or, if that is nil, a whole document.
func (d Document) newObject(n *yamledit.Node, list *Object) *Object {
	o := &Object{
		Node:       n,
		APIVersion: yamledit.Text(yamledit.Get(n, "apiVersion")),
		Kind:       yamledit.Text(yamledit.Get(n, "kind")),
		doc:        d,
	}
	if list == nil {
		o.Source = cmp.Or(o.Annotation(FilenameAnnotation), d.Source)
		return o
	}
	o.List = cmp.Or(list.List, list)
	o.Source = cmp.Or(o.Annotation(FilenameAnnotation), list.Source)
	if o.APIVersion == "" && o.Kind == "" { // as in a ConfigMapList
		o.APIVersion = list.APIVersion
		o.Kind = strings.TrimSuffix(list.Kind, "List")
	}
	return o
}

// collect adds the object n to p.Objects or, if it is a List, its items.
func (p *Parsed) collect(n *yamledit.Node, list *Object) error {
	o := p.newObject(n, list)
	switch t := yamledit.TypeOf(n); {
	case t != yamledit.Map:
		return p.locate("", yamledit.Errorf(n, "found %s where a Kubernetes object should be", t))
	case o.Kind == "":
		return o.Errorf(n, "not a Kubernetes object: it has no kind")
	case IsList(n):
		return p.collectItems(yamledit.Get(n, "items"), o)
	case o.APIVersion == "":
		return o.Errorf(n, "not a Kubernetes object: it has no apiVersion")
	}
	p.Objects = append(p.Objects, o)
	return nil
}

func (p *Parsed) collectItems(items *yamledit.Node, list *Object) error {
	for _, item := range yamledit.Items(items) {
		if err := p.collect(item, list); err != nil {
			return err
		}
	}
	return nil
}

// Edited returns the document with the changes made to its objects. Its text
// is empty if no object is left.
func (p *Parsed) Edited() (Document, error) {
	edited := p.Document
	if !slices.ContainsFunc(p.Objects, func(o *Object) bool { return o.Node != nil }) {
		edited.Text = nil
		return edited, nil
	}
	var err error
	edited.Text, err = p.rewrite()
	if errors.Is(err, yamledit.ErrLayout) {
		return edited, p.Objects[0].Errorf(nil, "the edit cannot be written so that it reads back the same")
	}
	return edited, p.locate(p.Objects[0].String(), err)
}

func (p *Parsed) rewrite() ([]byte, error) {
	r := rebuilder{objects: p.Objects}
	if p.frame != nil {
		return p.rewritePiece(r.items(p.yaml.Root))
	}
	root := r.object(p.yaml.Root)
	text, err := p.yaml.Rewrite(root)
	if !errors.Is(err, yamledit.ErrLayout) {
		return text, err
	}
	// Written anew, the document keeps the comments above it, which name its template.
	header, err := yamledit.Parse(p.Text[:headerLength(p.Text)])
	if err != nil {
		return nil, err
	}
	return header.Rewrite(root)
}

// rebuilder puts the edited objects back, in the order in which they were collected.
type rebuilder struct{ objects []*Object }

func (r *rebuilder) object(n *yamledit.Node) *yamledit.Node {
	if IsList(n) {
		return yamledit.With(n, "items", r.items(yamledit.Get(n, "items")))
	}
	next := r.objects[0]
	r.objects = r.objects[1:]
	return next.Node
}

func (r *rebuilder) items(list *yamledit.Node) *yamledit.Node {
	rebuilt, _ := yamledit.MapItems(list, func(_ int, item *yamledit.Node) (*yamledit.Node, error) {
		return r.object(item), nil
	})
	return rebuilt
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
