package objectdiff

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/fieldpath"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// Hidden is a set of values that no report may show. It holds nodes, not paths,
// because an alias can bring a value to any other place in its document.
type Hidden map[*node]bool

// Has reports whether n is hidden.
func (h Hidden) Has(n *node) bool { return h[yamledit.Resolve(n)] }

// addLeaves hides each scalar in n. The keys of maps stay in view.
func (h Hidden) addLeaves(n *node) {
	n = yamledit.Resolve(n)
	switch yamledit.TypeOf(n) {
	case yamledit.Map:
		for _, e := range allEntries(n) {
			h.addLeaves(e.Value)
		}
	case yamledit.List:
		for _, item := range yamledit.Items(n) {
			h.addLeaves(item)
		}
	default:
		if n != nil {
			h[n] = true
		}
	}
}

// AddMasked hides the values that paths name in object, and reports whether there are any.
func (h Hidden) AddMasked(object *node, paths fieldpath.Set) bool {
	found := paths.Find(object)
	for _, value := range found {
		h.addLeaves(value)
	}
	if len(paths) > 0 {
		h.addCopies(yamledit.Get(object, "metadata"))
	}
	return len(found) > 0
}

// addCopies hides the annotations that hold a copy of the whole object.
func (h Hidden) addCopies(metadata *node) {
	h.addLeaves(yamledit.Get(metadata, "annotations", "kubectl.kubernetes.io/last-applied-configuration"))
	h.addLeaves(yamledit.Get(metadata, "annotations", "kapp.k14s.io/original"))
}

// AddChecksums hides helm-stamp's digest of a pod's Secrets, against which a weak one can be guessed.
func (h Hidden) AddChecksums(n *node) {
	eachMap(n, func(m *node) {
		h.addLeaves(yamledit.Get(m, postrender.ChecksumAnnotation))
	})
}

// AddSecrets hides the values of every Secret in a document, wherever it stands:
// in a List, inside another object, or run together with its neighbour because
// a "---" is missing. It reports whether that hid anything.
func (h Hidden) AddSecrets(root *node) bool {
	sizeBefore := len(h)
	if yamledit.Get(root, "stringData") != nil { // no other kind has this field
		h.addSecret(root)
	}
	eachMap(root, func(m *node) {
		switch {
		case yamledit.Get(m, "kind") == nil:
		case hasKind(m, "Secret") && (m == root || yamledit.Get(m, "metadata") != nil):
			h.addSecret(m)
		case hasKind(m, "Secret"): // a reference to one, or a recipe for one
			h.addLeaves(yamledit.Get(m, "data"))
			h.addLeaves(yamledit.Get(m, "stringData"))
		}
		if yamledit.Get(m, "items") != nil && hasKind(m, "SecretList") {
			h.addSecretItems(m)
		}
	})
	return len(h) > sizeBefore
}

func (h Hidden) addSecretItems(list *node) {
	for _, items := range allValues(list, "items") {
		for _, item := range yamledit.Items(items) {
			h.addSecret(item)
		}
	}
}

func (h Hidden) addSecret(m *node) {
	// A spec or items belong to the neighbour, if there is one.
	isAlone := IsSecret(yamledit.Text(yamledit.Get(m, "kind"))) && len(allValues(m, "kind")) == 1
	for _, e := range allEntries(m) {
		switch {
		case e.Name == "metadata":
			h.addStrayMetadata(e.Value)
			h.addCopies(e.Value)
		case IsPublicInSecret(e.Name):
		case !isAlone && (e.Name == "spec" || e.Name == "items"):
		default:
			h.addLeaves(e.Value)
		}
	}
}

func (h Hidden) addStrayMetadata(metadata *node) {
	for _, e := range allEntries(metadata) {
		if !IsMetadata(e.Name) {
			h.addLeaves(e.Value)
		}
	}
}

// IsPublicInSecret reports whether a top-level field of a Secret may be shown.
func IsPublicInSecret(field string) bool {
	return slices.Contains([]string{"apiVersion", "immutable", "kind", "metadata", "type"}, field)
}

// IsMetadata tells the fields of metadata from data that is indented too far.
func IsMetadata(field string) bool {
	return slices.Contains([]string{
		"annotations", "creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers",
		"generateName", "generation", "labels", "managedFields", "name", "namespace", "ownerReferences",
		"resourceVersion", "selfLink", "uid",
	}, field)
}

func hasKind(m *node, kind string) bool {
	return slices.ContainsFunc(allValues(m, "kind"), func(value *node) bool {
		return strings.EqualFold(yamledit.Text(value), kind)
	})
}

// allValues returns each value that m gives key, overridden or not.
func allValues(m *node, key string) []*node {
	var values []*node
	for _, e := range allEntries(m) {
		if e.Name == key {
			values = append(values, e.Value)
		}
	}
	return values
}

// allEntries lists a map with its merge keys applied, and keeps the entries that a later one overrides.
func allEntries(m *node) []yamledit.Entry {
	if yamledit.TypeOf(m) != yamledit.Map {
		return nil
	}
	content := yamledit.Resolve(m).Content
	entries := make([]yamledit.Entry, 0, len(content)/2)
	for pair := range slices.Chunk(content, 2) {
		key, value := pair[0], pair[1]
		if key.Tag != "!!merge" {
			entries = append(entries, yamledit.Entry{Name: yamledit.Text(key), Key: key, Value: value})
			continue
		}
		entries = append(entries, allEntries(value)...)
		for _, merged := range yamledit.Items(value) {
			entries = append(entries, allEntries(merged)...)
		}
	}
	return entries
}

// eachMap visits the maps in n where they are written, and follows no alias.
func eachMap(n *node, visit func(m *node)) {
	if n == nil || len(n.Content) == 0 {
		return
	}
	if yamledit.TypeOf(n) == yamledit.Map {
		visit(n)
	}
	for _, child := range n.Content {
		eachMap(child, visit)
	}
}
