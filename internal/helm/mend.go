package helm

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
	// mended maps nodes of the plain render to their counterparts, for restoring an alias.
	mended map[*yamledit.Node]*yamledit.Node
}

func (m mender) object(o, plain *manifest.Object) error {
	m.current = o
	if plain == nil {
		if o.IsHook() { // of a type that Helm does not know, and drops
			return nil
		}
		return m.requireUnharmed(o.Node, nil)
	}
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
	if filename != "" {
		keys := []string{"metadata", "annotations"}
		n = yamledit.WithPath(n, keys, yamledit.WithString(yamledit.Get(n, keys...), manifest.FilenameAnnotation, filename))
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
	case t == yamledit.List && len(yamledit.Items(n)) == len(yamledit.Items(plain)):
		out, err = yamledit.MapItems(n, func(i int, item *yamledit.Node) (*yamledit.Node, error) {
			return m.value(item, yamledit.Items(plain)[i], at.Index(i))
		})
	case t == yamledit.String && plainType == yamledit.Null && yamledit.Text(n) == "": // {key: } comes out as {key: ''}
		out = yamledit.NewPlain("null")
	case t == yamledit.String && yamledit.IsBlock(plain):
		text, sure := mendText(yamledit.Text(n), yamledit.Resolve(plain))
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
	originals := map[string]*yamledit.Node{}
	for _, e := range yamledit.Entries(plain) {
		originals[e.Name] = e.Value
	}
	for _, e := range yamledit.Entries(n) {
		value, err := e.Value, error(nil)
		switch original := originals[e.Name]; {
		case original != nil:
			value, err = m.value(e.Value, original, at.Key(e.Name))
		case e.Name == manifest.FilenameAnnotation && at.String() != "metadata.annotations":
			n = yamledit.Without(n, e.Name) // it came through an anchor on the annotations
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
	last := m.current.Node
	for content := last.Content; len(content) > 0; content = last.Content {
		last = content[len(content)-1]
	}
	yamledit.Walk(n, func(key string, value *yamledit.Node) *yamledit.Node {
		endsBare := value == last && yamledit.IsBlock(value) && !strings.HasSuffix(value.Value, "\n")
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

// isFragileFold reports whether n is a folded scalar with a more-indented line.
func isFragileFold(n *yamledit.Node) bool {
	text := "\n" + n.Value
	return n.Style&yaml.FoldedStyle != 0 && (strings.Contains(text, "\n ") || strings.Contains(text, "\n\t"))
}

// mendText gives text the line breaks of plain.
func mendText(text string, plain *yamledit.Node) (mended string, sure bool) {
	// In a folded scalar that starts with a blank, line breaks also turn into spaces.
	refolded := strings.TrimLeft(plain.Value, "\n") != strings.TrimLeft(plain.Value, "\n \t")
	if strings.ReplaceAll(text, "\n", "") == strings.ReplaceAll(plain.Value, "\n", "") ||
		refolded && slices.Equal(strings.Fields(text), strings.Fields(plain.Value)) {
		return plain.Value, true
	}
	if !isFragileFold(plain) { // only the ends can have changed
		before, after, _ := strings.Cut(plain.Value, strings.Trim(plain.Value, "\n"))
		return before + strings.Trim(text, "\n") + after, true
	}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	out := strings.Split(plain.Value, "\n")
	for i, line := range out {
		if line == "" {
			continue
		}
		if len(lines) == 0 || isIndented(lines[0]) != isIndented(line) {
			return "", false
		}
		out[i], lines = lines[0], lines[1:]
	}
	return strings.Join(out, "\n"), len(lines) == 0
}

func isIndented(line string) bool { return line[0] == ' ' || line[0] == '\t' }

// harden restyles the scalars that Helm 4 would change on its second pass.
func harden(o *manifest.Object) error {
	o.Node = yamledit.Walk(o.Node, func(_ string, n *yamledit.Node) *yamledit.Node {
		switch {
		case n.Kind != yaml.ScalarNode || n.Style&yaml.DoubleQuotedStyle != 0 || !strings.Contains(n.Value, "\n") && !yamledit.IsBlock(n):
			return n
		case n.Value == "" || isIndented(n.Value) || n.Value[0] == '\n' || strings.HasSuffix(n.Value, "\n\n"):
			return yamledit.NewStyled(yamledit.Text(n), yaml.DoubleQuotedStyle)
		case isFragileFold(n):
			return yamledit.NewStyled(yamledit.Text(n), yaml.LiteralStyle)
		}
		return n
	})
	return nil
}
