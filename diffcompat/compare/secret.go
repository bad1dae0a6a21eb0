package compare

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// layOut returns a Secret with the fields that helm-diff shows, in its order.
func (s side) layOut(own, other objectdiff.Secret, decoded bool) *node {
	entries := s.knownFields(own.Rest, other.Rest, objectdiff.IsPublicInSecret)
	for i, e := range entries {
		if objectdiff.IsPublicInSecret(e.Name) { // the others are masked already
			entries[i].Value = s.publicField(e, yamledit.Get(other.Rest, e.Name))
		}
	}
	if len(own.Data) > 0 {
		entries = slices.Insert(entries, placeOfData(entries), s.dataEntry(own, other, decoded))
	}
	return yamledit.WithEntries(nil, entries)
}

// publicField returns what may be shown of a field such as metadata or type.
// Data can stray into it by a wrong indentation, or by an alias.
func (s side) publicField(field yamledit.Entry, counterpart *node) *node {
	value := field.Value
	if field.Name == "metadata" && yamledit.TypeOf(value) == yamledit.Map {
		value = yamledit.WithEntries(nil, s.knownFields(value, counterpart, objectdiff.IsMetadata))
	}
	return s.conceal(value, onlyMetadataOf(field.Name, counterpart))
}

// placeOfData is where helm-diff shows the data, whatever it calls it: where "stringData" sorts.
func placeOfData(sorted []yamledit.Entry) int {
	for i, e := range sorted {
		if e.Name > "stringData" {
			return i
		}
	}
	return len(sorted)
}

// onlyMetadataOf drops what has strayed into metadata. That is masked already, and a second mask would change its size.
func onlyMetadataOf(field string, value *node) *node {
	if field != "metadata" || yamledit.TypeOf(value) != yamledit.Map {
		return value
	}
	known := slices.DeleteFunc(yamledit.Entries(value), func(e yamledit.Entry) bool { return !objectdiff.IsMetadata(e.Name) })
	return yamledit.WithEntries(nil, known)
}

// knownFields returns the entries of m in order. One that is blank or unknown
// is there only if it is a change, and one that is unknown is masked.
func (s side) knownFields(m, other *node, isKnown func(string) bool) []yamledit.Entry {
	var entries []yamledit.Entry
	for _, e := range yamledit.SortedEntries(m) {
		counterpart := yamledit.Get(other, e.Name)
		same := other == nil || counterpart != nil && yamledit.Equal(e.Value, counterpart)
		switch {
		case same && (!isKnown(e.Name) || isBlank(e.Value)):
			continue
		case !isKnown(e.Name):
			e.Value = s.mask(e.Value, false)
		}
		entries = append(entries, e)
	}
	return entries
}

func (s side) dataEntry(own, other objectdiff.Secret, decoded bool) yamledit.Entry {
	values := make([]yamledit.Entry, len(own.Data))
	for i, d := range own.Data {
		values[i] = yamledit.Entry{Name: d.Key, Value: d.Value}
		counterpart, found := other.Find(d.Key)
		isHidden := s.hidden.Has(d.Written) || s.hidden.Has(counterpart.Written)
		if !decoded || d.Undecoded || isHidden {
			values[i].Value = s.mask(d.Value, found && d.Equal(counterpart))
		}
	}
	name := "data"
	if decoded {
		name = "stringData"
	}
	if yamledit.Get(own.Rest, name) != nil { // malformed, and shown under this name already
		name += " (merged)"
	}
	return yamledit.Entry{Name: name, Value: yamledit.WithEntries(nil, values)}
}

func isBlank(n *node) bool {
	return objectdiff.IsEmpty(n) || yamledit.TypeOf(n) == yamledit.String && yamledit.Text(n) == ""
}
