package report

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/fieldpath"
	"github.com/helm-stamp/helm-stamp/internal/pairing"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Field is a value that differs between two versions of an object.
type Field struct {
	Path fieldpath.Path
	// Key is the key that holds the value, or "" for an item of a list.
	Key string
	// Old and New are nil on the side where the value is absent.
	Old, New *node
	// Above and Below are the unchanged entries next to it.
	Above, Below []yamledit.Entry
}

// Fields lists what differs between two versions of an object.
func Fields(before, after *node) []Field {
	return Field{Old: before, New: after}.split()
}

// JSONText returns a value as JSON, or "" if it is absent.
func JSONText(n *node) string {
	if n == nil {
		return ""
	}
	return string(yamledit.JSON(n))
}

// split returns the smallest parts of f that differ.
func (f Field) split() []Field {
	if f.Old != nil && f.New != nil && yamledit.Equal(f.Old, f.New) {
		return nil
	}
	var parts []Field
	switch {
	case f.isMap():
		parts = f.splitMap()
	case yamledit.TypeOf(f.Old) == yamledit.List && yamledit.TypeOf(f.New) == yamledit.List:
		parts = f.splitList()
	}
	if len(parts) == 0 {
		return []Field{f}
	}
	return parts
}

// isMap takes missing labels for empty ones, so that a first label is the same change as a tenth.
func (f Field) isMap() bool {
	isOpen := slices.Contains([]string{"metadata", "labels", "annotations"}, f.Key)
	isMap := func(n *node) bool {
		return yamledit.TypeOf(n) == yamledit.Map || isOpen && yamledit.TypeOf(n) == yamledit.Null
	}
	return isMap(f.Old) && isMap(f.New)
}

func (f Field) splitMap() []Field {
	old, next := yamledit.ByName(f.Old), yamledit.ByName(f.New)
	entries := yamledit.Entries(f.New)
	isContext := func(e yamledit.Entry) bool {
		return old[e.Name] != nil && isScalar(e.Value) && yamledit.Equal(old[e.Name], e.Value)
	}
	var parts []Field
	for i, e := range entries {
		if old[e.Name] != nil && yamledit.Equal(old[e.Name], e.Value) {
			continue
		}
		part := Field{Path: f.Path.Key(e.Name), Key: e.Name, Old: old[e.Name], New: e.Value}
		if i > 0 && isContext(entries[i-1]) {
			part.Above = entries[i-1 : i]
		}
		if i+1 < len(entries) && isContext(entries[i+1]) {
			part.Below = entries[i+1 : i+2]
		}
		parts = append(parts, part.split()...)
	}
	for _, e := range yamledit.Entries(f.Old) {
		if next[e.Name] == nil {
			part := Field{Path: f.Path.Key(e.Name), Key: e.Name, Old: e.Value}
			parts = append(parts, part.split()...)
		}
	}
	return parts
}

// splitList returns nothing if items have moved or cannot be told apart. Then
// only the whole list can show the change.
func (f Field) splitList() []Field {
	old, next := yamledit.Items(f.Old), yamledit.Items(f.New)
	if key := identifyingKey(old, next); key != "" {
		return f.splitListBy(key)
	}
	if len(old) != len(next) {
		return nil
	}
	var parts []Field
	for i := range next {
		part := Field{Path: f.Path.Index(i), Old: old[i], New: next[i]}
		parts = append(parts, part.split()...)
	}
	return parts
}

func (f Field) splitListBy(key string) []Field {
	old, next := yamledit.Items(f.Old), yamledit.Items(f.New)
	identity := func(item *node) string { return yamledit.Text(yamledit.Get(item, key)) }
	partners := pairing.Match(next, old, identity)
	var parts []Field
	previous := pairing.None
	for i, partner := range partners {
		part := Field{Path: f.Path.Where(key, identity(next[i])), New: next[i]}
		if partner != pairing.None {
			if partner < previous {
				return nil
			}
			previous = partner
			part.Old = old[partner]
		}
		parts = append(parts, part.split()...)
	}
	for _, removed := range pairing.Unmatched(old, partners) {
		parts = append(parts, Field{Path: f.Path.Where(key, identity(removed)), Old: removed})
	}
	return parts
}

// identifyingKey returns a key whose value tells the items of each list apart, or "".
func identifyingKey(old, next []*node) string {
	for _, key := range []string{"name", "mountPath", "containerPort", "port", "host", "alert", "record", "job_name", "key", "id"} {
		if identifies(key, old) && identifies(key, next) {
			return key
		}
	}
	return ""
}

func identifies(key string, items []*node) bool {
	seen := map[string]bool{}
	for _, item := range items {
		value := yamledit.Get(item, key)
		text := yamledit.Text(value)
		if !isScalar(value) || text == "" || seen[text] || isMask(value) {
			return false
		}
		seen[text] = true
	}
	return true
}

func isScalar(n *node) bool {
	t := yamledit.TypeOf(n)
	return n != nil && t != yamledit.Map && t != yamledit.List
}

// inside returns the changes within a text that holds JSON or YAML on both
// sides. It returns f itself, or as well, if they don't tell the whole change.
func (f Field) inside() []Field {
	if yamledit.TypeOf(f.Old) != yamledit.String || yamledit.TypeOf(f.New) != yamledit.String {
		return []Field{f}
	}
	old := fieldpath.Embedded(yamledit.Text(f.Old))
	next := fieldpath.Embedded(yamledit.Text(f.New))
	if old == nil || next == nil || yamledit.Equal(old, next) {
		return []Field{f}
	}
	var parts []Field
	for _, part := range (Field{Path: f.Path, Key: f.Key, Old: old, New: next}).split() {
		parts = append(parts, part.inside()...)
	}
	if !slices.Equal(comments(old), comments(next)) {
		parts = append(parts, f)
	}
	return parts
}

// comments lists the words of the comments in n. To another program they may be no comments.
func comments(n *node) []string {
	words := strings.Fields(n.HeadComment + " " + n.LineComment + " " + n.FootComment)
	for _, child := range n.Content {
		words = append(words, comments(child)...)
	}
	return words
}
