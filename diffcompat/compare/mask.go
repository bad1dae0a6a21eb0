package compare

import (
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// side is the deployed or the next half of a pair, as it is masked.
type side struct{ name, changedMask string }

var (
	deployedSide = side{"old", "--------"}
	nextSide     = side{"new", "++++++++"}
)

// mask stands for value. It gives away its size and whether it changed.
func (s side) mask(value *node, same bool) *node {
	size := len(yamledit.Text(value))
	if t := yamledit.TypeOf(value); t == yamledit.Map || t == yamledit.List {
		size = len(yamledit.JSON(value))
	}
	word := s.changedMask
	if same {
		word = "REDACTED"
	}
	return yamledit.NewString(fmt.Sprintf("%s # (%d bytes)", word, size))
}

// isPublic reports whether a top-level field of a Secret may be shown.
func isPublic(field string) bool {
	return slices.Contains([]string{"apiVersion", "immutable", "kind", "metadata", "type"}, field)
}

// isMetadata tells the fields of metadata from data that is indented too far.
func isMetadata(field string) bool {
	return slices.Contains([]string{
		"annotations", "creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers",
		"generateName", "generation", "labels", "managedFields", "name", "namespace", "ownerReferences",
		"resourceVersion", "selfLink", "uid",
	}, field)
}

// hiddenLeaves returns the scalars that hold the Secret values of r's document.
// An alias can bring one into metadata, or into another item of a List.
func hiddenLeaves(r *resource.Resource) map[*node]bool {
	hidden := map[*node]bool{}
	hide := func(n *node) {
		mapLeaves(n, nil, func(leaf, _ *node) *node {
			hidden[yamledit.Resolve(leaf)] = true
			return leaf
		})
	}
	objects := r.Doc.Objects[r.Index : r.Index+1]
	if manifest.MayHaveAnchor(r.Doc.Text) {
		objects = r.Doc.Objects
	}
	for _, o := range objects {
		if !isSecret(o.Kind) {
			continue
		}
		for _, e := range yamledit.Entries(o.Node) {
			if !isPublic(e.Name) {
				hide(e.Value)
			}
		}
		// These annotations hold a copy of the whole object.
		hide(yamledit.Get(o.Node, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"))
		hide(yamledit.Get(o.Node, "metadata", "annotations", "kapp.k14s.io/original"))
	}
	return hidden
}

// conceal masks the scalars in n that are hidden, or take the place of one that is.
func (s side) conceal(n, other *node, hidden map[*node]bool) *node {
	if len(hidden) == 0 {
		return n
	}
	return mapLeaves(n, other, func(leaf, other *node) *node {
		if !hidden[yamledit.Resolve(leaf)] && !hidden[yamledit.Resolve(other)] {
			return leaf
		}
		return s.mask(leaf, other != nil && yamledit.Equal(leaf, other))
	})
}

// layOut returns a Secret with the fields that helm-diff shows, in its order.
func (s side) layOut(own, other secret, hidden map[*node]bool, decoded bool) *node {
	entries := s.knownFields(own.rest, other.rest, isPublic)
	for i, e := range entries {
		counterpart := yamledit.Get(other.rest, e.Name)
		if e.Name == "metadata" && yamledit.TypeOf(e.Value) == yamledit.Map {
			e.Value = yamledit.WithEntries(nil, s.knownFields(e.Value, counterpart, isMetadata))
		}
		if isPublic(e.Name) {
			entries[i].Value = s.conceal(e.Value, counterpart, hidden)
		}
	}
	if len(own.data) > 0 {
		at := slices.IndexFunc(entries, func(e yamledit.Entry) bool { return e.Name > "stringData" })
		if at < 0 {
			at = len(entries)
		}
		entries = slices.Insert(entries, at, s.dataEntry(own, other, decoded))
	}
	return yamledit.WithEntries(nil, entries)
}

// knownFields returns the entries of m in order. One that is blank or unknown
// is there only if it is a change, and one that is unknown is masked.
func (s side) knownFields(m, other *node, known func(string) bool) []yamledit.Entry {
	var entries []yamledit.Entry
	for _, e := range yamledit.SortedEntries(m) {
		counterpart := yamledit.Get(other, e.Name)
		same := other == nil || counterpart != nil && yamledit.Equal(e.Value, counterpart)
		switch {
		case same && (!known(e.Name) || isBlank(e.Value)):
			continue
		case !known(e.Name):
			e.Value = s.mask(e.Value, false)
		}
		entries = append(entries, e)
	}
	return entries
}

func (s side) dataEntry(own, other secret, decoded bool) yamledit.Entry {
	values := make([]yamledit.Entry, len(own.data))
	for i, d := range own.data {
		values[i] = yamledit.Entry{Name: d.key, Value: d.value}
		if !decoded || d.undecoded {
			counterpart, found := other.find(d.key)
			values[i].Value = s.mask(d.value, found && d.equal(counterpart))
		}
	}
	name := "data"
	if decoded {
		name = "stringData"
	}
	if yamledit.Get(own.rest, name) != nil { // malformed, and shown under this name already
		name += " (merged)"
	}
	return yamledit.Entry{Name: name, Value: yamledit.WithEntries(nil, values)}
}

func isBlank(n *node) bool {
	return isEmpty(n) || yamledit.TypeOf(n) == yamledit.String && yamledit.Text(n) == ""
}
