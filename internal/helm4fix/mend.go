package helm4fix

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// mender undoes Helm 4's changes to an object, given the same object from a
// plain render. It takes only what Helm is known to change, because any other
// difference is random text, and that must stay as the real render has it.
type mender struct {
	current *manifest.Object
	// Only the scalar that ends a document can lose its final newline.
	last, plainLast *yamledit.Node
	// mended maps nodes of the plain render to their counterparts, for restoring an alias.
	mended map[*yamledit.Node]*yamledit.Node
}

func (m mender) object(o, plain *manifest.Object) error {
	m.current, m.last = o, lastScalar(o.Node)
	if plain == nil {
		if o.IsHook() { // of a type that Helm does not know, and drops
			return nil
		}
		return m.requireUnharmed(o.Node, nil)
	}
	m.plainLast = lastScalar(plain.Node)
	filename := o.Annotation(manifest.FilenameAnnotation)
	n, err := m.value(o.Node, plain.Node, nil)
	if err != nil {
		return err
	}
	// To add its annotation Helm replaces a map that is an alias or is inherited.
	for _, keys := range [][]string{{"metadata"}, {"metadata", "annotations"}} {
		own, original := yamledit.Get(n, keys...), yamledit.Get(plain.Node, keys...)
		if len(yamledit.Entries(own)) > 1 || len(keys) == 1 && yamledit.Get(own, "name") != nil {
			continue
		}
		if counterpart := m.mended[original]; counterpart != nil && counterpart != own {
			original = counterpart
		}
		for _, e := range yamledit.Entries(original) {
			if yamledit.Get(own, e.Name) == nil && yamledit.TypeOf(e.Value) != yamledit.Null {
				own = yamledit.With(own, e.Name, yamledit.Resolve(e.Value))
				n = yamledit.WithPath(n, keys, own)
			}
		}
	}
	keys := []string{"metadata", "annotations"}
	for _, key := range kyamlAnnotations {
		if value := yamledit.Get(plain.Node, append(keys, key)...); value != nil {
			n = yamledit.WithPath(n, append(keys, key), value)
		}
	}
	if filename != "" {
		n = manifest.WithFilename(n, filename)
	}
	o.Node = n
	return nil
}

func (m mender) value(n, plain *yamledit.Node, at yamledit.Path) (out *yamledit.Node, err error) {
	t, plainType := yamledit.TypeOf(n), yamledit.TypeOf(plain)
	switch {
	case yamledit.Equal(n, plain):
		out = n
	case t == yamledit.Map && plainType == yamledit.Map:
		out, err = m.entries(n, plain, at)
	case t == yamledit.List && plainType == yamledit.List:
		twins := pairUp(yamledit.Items(n), yamledit.Items(plain), itemIdentities(len(yamledit.Items(n)) == len(yamledit.Items(plain))))
		out, err = yamledit.MapItems(n, func(i int, item *yamledit.Node) (*yamledit.Node, error) {
			if twins[item] == nil {
				return item, m.requireUnharmed(item, at.Index(i))
			}
			return m.value(item, twins[item], at.Index(i))
		})
	case t == yamledit.String && plainType == yamledit.Null && yamledit.Text(n) == "": // {key: } comes out as {key: ''}
		out = yamledit.NewPlain("null")
	case t == yamledit.String && yamledit.IsBlock(plain):
		text, sure := m.mendText(yamledit.Resolve(n), yamledit.Resolve(plain))
		if out = n; !sure {
			err = m.unsure(n, at)
		} else if text != yamledit.Text(n) {
			out = yamledit.NewStyled(text, yaml.LiteralStyle)
		}
	case t == yamledit.String && plainType == yamledit.String:
		out = n
	default:
		out, err = n, m.requireUnharmed(n, at)
	}
	if plain = yamledit.Resolve(plain); plain.Anchor != "" && m.mended[plain] == nil {
		m.mended[plain] = out
	}
	return out, err
}

func (m mender) entries(n, plain *yamledit.Node, at yamledit.Path) (*yamledit.Node, error) {
	originals := yamledit.ByName(plain)
	for _, e := range yamledit.Entries(n) {
		value, err := e.Value, error(nil)
		switch original := originals[e.Name]; {
		case original != nil:
			value, err = m.value(e.Value, original, at.Key(e.Name))
		case e.Name == manifest.FilenameAnnotation && at.String() != "metadata.annotations":
			n = yamledit.Without(n, e.Name) // it came through an anchor on the annotations
		case slices.Contains(kyamlAnnotations, e.Name):
			n = yamledit.Without(n, e.Name)
		default:
			err = m.requireUnharmed(e.Value, at.Key(e.Name))
		}
		if err != nil {
			return nil, err
		}
		if value != e.Value {
			n = yamledit.With(n, e.Name, value)
		}
	}
	return n, nil
}

// requireUnharmed is for a value that the plain render lacks. It fails if the
// value holds a scalar of a kind that Helm changes.
func (m mender) requireUnharmed(n *yamledit.Node, at yamledit.Path) (err error) {
	yamledit.Walk(n, func(key string, value *yamledit.Node) *yamledit.Node {
		endsBare := value == m.last && yamledit.IsBlock(value) && !strings.HasSuffix(value.Value, "\n")
		if err == nil && (endsBare || isFragileFold(value)) {
			if value != n {
				at = at.Key(key)
			}
			err = m.unsure(value, at)
		}
		return value
	})
	return err
}

func (m mender) unsure(n *yamledit.Node, at yamledit.Path) error {
	return m.current.Errorf(n, "Helm 4 may have changed the line breaks in %s, and they cannot be restored because the value differs from one render to the next; make it a quoted string, or not random", at)
}
