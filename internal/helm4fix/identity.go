package helm4fix

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/pairing"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// pairObjects finds the plain render's counterpart of each object. It allows for
// Helm sorting a plain render by kind and putting hooks last, and for a name or
// a hook annotation that is random or lost.
func pairObjects(objects, originals []*object) map[*object]*object {
	byContent := func(o *object) string { return o.template + undamagedPart(unannotated(o.root)) }
	byName := func(o *object) string {
		metadata := yamledit.Get(o.root, "metadata")
		return fmt.Sprintln(o.template, kindOf(o.root), textAt(metadata, "namespace"), textAt(metadata, "name"))
	}
	byBody := func(o *object) string { return o.template + undamagedPart(yamledit.Without(o.root, "metadata")) }
	byKind := func(o *object) string { return fmt.Sprintln(o.template, kindOf(o.root)) }
	byStructure := func(o *object) string {
		return fmt.Sprintln(byKind(o), structureOf(unannotated(o.root)), hasAnchorOrMerge(o.root))
	}
	byNameAndStructure := func(o *object) string { return byName(o) + byStructure(o) }

	var identities []func(*object) string
	for _, identify := range []func(*object) string{byContent, byNameAndStructure, byName, byBody, byStructure, byKind} {
		withHook := func(o *object) string { return identify(o) + strconv.FormatBool(isHook(o.root)) }
		identities = append(identities, withHook, identify)
	}
	return byPartner(objects, originals, pairing.Match(objects, originals, identities...))
}

func unannotated(root *node) *node {
	metadata := yamledit.Without(yamledit.Get(root, "metadata"), "annotations")
	if len(yamledit.Entries(metadata)) == 0 {
		return yamledit.Without(root, "metadata")
	}
	return yamledit.With(root, "metadata", metadata)
}

// undamagedPart returns what the first pass never changes of a value.
func undamagedPart(n *node) string {
	return strings.NewReplacer(`\n`, "", " ", "", "null", "", `"`, "").Replace(string(yamledit.JSON(n)))
}

// structureOf describes how maps and lists nest in n, which random text seldom changes.
func structureOf(n *node) string {
	var structure strings.Builder
	for _, c := range childrenOf(n) {
		structure.WriteString("(" + structureOf(c.value) + ")")
	}
	return structure.String()
}

// child is an entry of a map, or an item of a list.
type child struct {
	// name is the entry's key, or the item's name field.
	name  string
	value *node
}

func childrenOf(n *node) []*child {
	var children []*child
	for _, entry := range yamledit.Entries(n) {
		children = append(children, &child{name: entry.Name, value: entry.Value})
	}
	for _, item := range yamledit.Items(n) {
		children = append(children, &child{name: textAt(item, "name"), value: item})
	}
	return children
}

// pairChildren finds the plain render's counterpart of each child. Keys may be
// random, and items may be in another order, as when a template ranges over
// "keys". What is left over pairs up by position only if a wrong pair does no harm.
func pairChildren(children, originals []*child, inMap bool) map[*child]*child {
	byName := func(c *child) string { return c.name }
	byValue := func(c *child) string { return "=" + undamagedPart(c.value) }
	identities := []func(*child) string{byValue, byName}
	if inMap {
		identities = []func(*child) string{func(c *child) string { return "=" + c.name }, byValue}
	}
	partners := pairing.Match(children, originals, identities...)
	originalOf := byPartner(children, originals, partners)

	free := pairing.Unmatched(originals, partners)
	unpaired := slices.DeleteFunc(slices.Clone(children), func(c *child) bool { return originalOf[c] != nil })
	if len(unpaired) == len(free) && haveOneOutline(free) {
		for i, c := range unpaired {
			originalOf[c] = free[i]
		}
	}
	return originalOf
}

// byPartner turns the result of [pairing.Match] into a map.
func byPartner[T any](these, others []*T, partners []int) map[*T]*T {
	partnerOf := make(map[*T]*T, len(these))
	for i, partner := range partners {
		if partner != pairing.None {
			partnerOf[these[i]] = others[partner]
		}
	}
	return partnerOf
}

func haveOneOutline(children []*child) bool {
	if len(children) < 2 {
		return true
	}
	first := outlineOf(children[0].value)
	for _, c := range children[1:] {
		if outlineOf(c.value) != first {
			return false
		}
	}
	return true
}

// outlineOf describes all that a repair takes from a value of the plain render.
func outlineOf(n *node) string {
	n = yamledit.Resolve(n)
	if yamledit.IsBlock(n) {
		return "|" + shapeOf(n.Value)
	}
	var outline strings.Builder
	outline.WriteString(yamledit.TypeOf(n).String())
	for _, c := range childrenOf(n) {
		outline.WriteString("(" + outlineOf(c.value) + ")")
	}
	return outline.String()
}
