package helm4fix

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// restorer undoes Helm 4's changes to an object, given the same object from a
// plain render. It takes from there only what Helm is known to change, because
// any other difference is random text.
type restorer struct {
	// folds has the value that each damaged folded scalar had.
	folds map[*node]string
	// anchored maps each anchored node of the plain render to its restored counterpart.
	anchored map[*node]*node

	doc *document
	// last and plainLast are the scalars that end the object in each render.
	last, plainLast *node
}

// restoreObject edits doc. original is nil if the plain render lacks the object.
func (r restorer) restoreObject(doc *document, original *object) error {
	r.doc = doc
	r.last = lastScalar(doc.root)
	if original == nil {
		if isHook(doc.root) {
			return nil // Helm drops a hook of a type that it does not know
		}
		return r.requireUnharmed(doc.root, nil, false)
	}
	r.plainLast = lastScalar(original.root)
	filename := doc.filename()
	root, err := r.restore(withInherited(doc.root, original.root), original.root, nil)
	if err != nil {
		return err
	}
	root = r.restoreMetadata(root, original.root)
	doc.root = withFilenameOnlyInPlace(root, filename)
	return nil
}

func (r restorer) restore(n, plain *node, at yamledit.Path) (restored *node, err error) {
	nodeType := yamledit.TypeOf(n)
	isCollection := nodeType == yamledit.Map || nodeType == yamledit.List
	switch {
	case yamledit.Equal(n, plain):
		restored = n
	case isCollection && nodeType == yamledit.TypeOf(plain):
		restored, err = r.restoreChildren(n, plain, at)
	case isCollection:
		restored = n
		err = r.requireUnharmed(n, at, false)
	default:
		restored, err = r.restoreScalar(n, plain, at)
	}
	if plain.Anchor != "" {
		r.anchored[plain] = restored
	}
	return restored, err
}

func (r restorer) restoreChildren(n, plain *node, at yamledit.Path) (*node, error) {
	isMap := yamledit.TypeOf(n) == yamledit.Map
	children := childrenOf(n)
	if isMap {
		children = slices.DeleteFunc(children, func(c *child) bool { return c.name == manifest.FilenameAnnotation })
	}
	originalOf := pairChildren(children, childrenOf(plain), isMap)
	restoreChild := func(c *child, at yamledit.Path) (*node, error) {
		if original := originalOf[c]; original != nil {
			return r.restore(c.value, original.value, at)
		}
		return c.value, r.requireUnharmed(c.value, at, isFlow(n))
	}
	if !isMap {
		return yamledit.MapItems(n, func(i int, _ *node) (*node, error) { return restoreChild(children[i], at.Index(i)) })
	}
	edit := yamledit.EditMap(n)
	for _, c := range children {
		value, err := restoreChild(c, at.Key(c.name))
		if err != nil {
			return nil, err
		}
		if value != c.value {
			edit.Set(c.name, value)
		}
	}
	return edit.Node(), nil
}

func (r restorer) restoreScalar(n, plain *node, at yamledit.Path) (*node, error) {
	scalar, original := yamledit.Resolve(n), yamledit.Resolve(plain)
	switch {
	case isEmptyQuotes(scalar) && yamledit.TypeOf(original) == yamledit.Null && original.Value == "":
		return yamledit.NewPlain("null"), nil
	case scalar.Style == 0 && yamledit.TypeOf(original) == yamledit.String && scalar.Value == original.Value:
		return yamledit.NewStyled(original.Value, yaml.DoubleQuotedStyle), nil // it had the tag "!"
	case scalar.Style == 0:
		return n, nil
	case !yamledit.IsBlock(original):
		return n, r.requireUnharmed(n, at, false)
	}
	text, sure := r.restoreText(scalar, original)
	if !sure {
		return nil, r.doubt(n, at)
	}
	if text == scalar.Value {
		return n, nil
	}
	return newBlock(text), nil
}

// restoreText returns the text of n as it was, given the block scalar that the plain render has for it.
func (r restorer) restoreText(n, plain *node) (text string, sure bool) {
	text, wasFolded := r.folds[n]
	if !wasFolded {
		text = n.Value
	}
	// Of two comments that the parser gave to one header, the encoder writes the second into the scalar.
	if strings.Contains(plain.LineComment, "\n") && yamledit.IsBlock(n) {
		return plain.Value, endsInSameWords(n.Value, plain.Value)
	}
	content, ending := cutEnding(text)
	plainContent, plainEnding := cutEnding(plain.Value)
	if isFragileFold(n) && shapeOf(content) != shapeOf(plainContent) {
		return "", false
	}
	if n != r.last {
		return text, true
	}
	if plain != r.plainLast {
		// The order is random, so the plain render does not show what the end of a document does to |+.
		return content + plainEnding, !keepsNewlines(plain.Value) && len(ending) <= len(plainEnding)
	}
	if strings.TrimRightFunc(content, unicode.IsSpace) == plainContent {
		return plain.Value, true // before 4.3, a plain render drops the white space that ends a document
	}
	return content + plainEnding, true
}

func endsInSameWords(text, end string) bool {
	return strings.HasSuffix(strings.Join(strings.Fields(text), " "), strings.Join(strings.Fields(end), " "))
}

// requireUnharmed is for a value that the plain render lacks. It fails if the
// value holds a scalar that Helm may have changed.
func (r restorer) requireUnharmed(n *node, at yamledit.Path, inFlow bool) error {
	n = yamledit.Resolve(n)
	if isFragileFold(n) || inFlow && isEmptyQuotes(n) || n == r.last && r.mayHaveLostNewline(n) {
		return r.doubt(n, at)
	}
	for _, entry := range yamledit.Entries(n) {
		if err := r.requireUnharmed(entry.Value, at.Key(entry.Name), isFlow(n)); err != nil {
			return err
		}
	}
	for i, item := range yamledit.Items(n) {
		if err := r.requireUnharmed(item, at.Index(i), false); err != nil {
			return err
		}
	}
	return nil
}

func (r restorer) doubt(n *node, at yamledit.Path) error {
	if isEmptyQuotes(n) {
		return r.doc.errorf(n, `Helm 4 may have changed null to "" in %s, and that cannot be checked because the object differs from one render to the next; write null or ""`, at)
	}
	return r.doc.errorf(n, "Helm 4 may have changed the line breaks in %s, and they cannot be restored because the value differs from one render to the next; make it a quoted string, or not random", at)
}

func isFlow(n *node) bool { return yamledit.Resolve(n).Style&yaml.FlowStyle != 0 }

func isEmptyQuotes(n *node) bool { return n.Style == yaml.SingleQuotedStyle && n.Value == "" }

// keepsNewlines reports whether a block scalar with this text has a + in its header.
func keepsNewlines(text string) bool { return text == "\n" || strings.HasSuffix(text, "\n\n") }

// mayHaveLostNewline is for the scalar that ends a document.
func (r restorer) mayHaveLostNewline(n *node) bool {
	mayKeep := keepsNewlines(n.Value) || r.plainLast != nil && keepsNewlines(r.plainLast.Value)
	if strings.HasSuffix(n.Value, "\n") && !mayKeep {
		return false
	}
	return yamledit.IsBlock(n) || n.Style&yaml.DoubleQuotedStyle != 0 && needsQuotes(n.Value)
}

// needsQuotes reports whether the encoder would quote a block scalar with this text.
func needsQuotes(text string) bool {
	isRare := func(c rune) bool { return c > 0xFFFF || c == '\uFEFF' }
	return strings.Contains(text+"\n", " \n") || strings.ContainsFunc(text, isRare)
}

// lastScalar returns the scalar whose text ends n, but for the annotation that
// Helm 4 may have put after it. It returns nil if that annotation is all there is.
func lastScalar(n *node) *node {
	if len(n.Content) == 0 {
		return n
	}
	if n.Kind == yaml.SequenceNode {
		return lastScalar(n.Content[len(n.Content)-1])
	}
	for i := len(n.Content) - 1; i > 0; i -= 2 {
		if n.Content[i-1].Value == manifest.FilenameAnnotation {
			continue
		}
		if last := lastScalar(n.Content[i]); last != nil {
			return last
		}
	}
	return nil
}
