package helm4fix

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Protect rewrites a post-renderer's output so that Helm 4's second pass
// changes no value. It fails for an annotation that cannot survive that pass.
func Protect(stream []byte) ([]byte, error) {
	return protectStream(stream, refuseKyamlAnnotations)
}

// ProtectLeniently is [Protect], but leaves kyaml's own annotations to Helm, as
// any post-renderer does. It goes with [RestoreFromStream], which cannot restore them either.
func ProtectLeniently(stream []byte) ([]byte, error) {
	return protectStream(stream, func(*document) error { return nil })
}

func protectStream(stream []byte, check func(*document) error) ([]byte, error) {
	docs, err := split(stream)
	if err != nil {
		return nil, err
	}
	fragile := slices.DeleteFunc(slices.Clone(docs), func(doc *document) bool { return !mayBeFragile(doc.Text) })
	if err := parse(fragile); err != nil {
		return nil, err
	}
	for _, o := range objectsOf(fragile) {
		if err := check(o.doc); err != nil {
			return nil, err
		}
		protect(o.doc)
	}
	stream, err = join(docs)
	if err != nil {
		return nil, err
	}
	// Helm would unwrap a List that is the only document.
	return append(stream, "---\n"...), nil
}

func mayBeFragile(text []byte) bool {
	for header := range blockHeaders(text) {
		startsWithTab := header.statesIndent() && bytes.HasPrefix(bytes.TrimLeft(header.below, " "), []byte("\t"))
		if header.keepsNewlines() || startsWithTab || header.folded && header.hasIndentedLine() {
			return true
		}
	}
	return mayHaveEmptyFlowValue(text) || mayHaveAnchor(text) || mayHaveBareTag(text) || namesKyamlAnnotation(text)
}

func mayHaveEmptyFlowValue(text []byte) bool {
	return containsAny(text, []string{": ,", ": }", ": ]"})
}

func refuseKyamlAnnotations(doc *document) error {
	for _, key := range kyamlAnnotations {
		if value := yamledit.Get(annotationsOf(doc.root), key); value != nil {
			return doc.errorf(value, "Helm 4 changes the annotation %s after any post-renderer; remove it with a patch", key)
		}
	}
	return nil
}

func protect(doc *document) {
	// Helm drops annotations that are an alias or are inherited, and moves a comment
	// that follows an anchor. Written anew, the document has no anchors or comments.
	if hasAnchorOrMerge(doc.root) {
		doc.replace(withOwnMetadata(doc.root))
	}
	doc.root = yamledit.Walk(doc.root, func(_ string, n *node) *node { return protectValue(n) })
}

func hasAnchorOrMerge(n *node) bool {
	return n.Anchor != "" || n.Tag == "!!merge" || slices.ContainsFunc(n.Content, hasAnchorOrMerge)
}

// protectValue returns n in a style that the encoder keeps intact.
func protectValue(n *node) *node {
	value := yamledit.Resolve(n)
	switch {
	case value.Kind == yaml.MappingNode && isFlow(value):
		return yamledit.MapValues(n, spellOutNull)
	case isFragileFold(value), yamledit.IsBlock(value) && isUnsafeAsBlock(value.Value):
		return newBlock(value.Value)
	case hasBareTag(value):
		return yamledit.NewStyled(value.Value, yaml.DoubleQuotedStyle)
	}
	return n
}

func spellOutNull(n *node) *node {
	if yamledit.TypeOf(n) == yamledit.Null && yamledit.Resolve(n).Value == "" {
		return yamledit.NewPlain("null")
	}
	return n
}

// hasBareTag reports whether n is a string only because of its tag.
func hasBareTag(n *node) bool {
	isUnquoted := n.Kind == yaml.ScalarNode && n.Style == yaml.TaggedStyle
	return isUnquoted && yamledit.TypeOf(n) == yamledit.String && yamledit.TypeOf(yamledit.NewPlain(n.Value)) != yamledit.String
}
