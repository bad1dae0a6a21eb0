package report

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

type structuredEntry struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
	ChangeType Action `json:"changeType"`
	Status     struct {
		OldExists bool `json:"oldExists"`
		NewExists bool `json:"newExists"`
	} `json:"resourceStatus"`
	Changes    []fieldChange `json:"changes,omitempty"`
	Suppressed bool          `json:"changesSuppressed,omitempty"`
}

type fieldChange struct {
	Path     string          `json:"path,omitempty"`
	Field    string          `json:"field,omitempty"`
	Change   string          `json:"change"`
	OldValue json.RawMessage `json:"oldValue,omitempty"`
	NewValue json.RawMessage `json:"newValue,omitempty"`
}

// Structured writes each changed field as JSON. It ignores SuppressLines, as
// helm-diff does: it shows no lines.
func (r *Report) Structured(out *bytes.Buffer) error {
	entries := make([]structuredEntry, len(r.Items))
	for i, item := range r.Items {
		if item.Action == Adopt { // helm-diff gives no more than this
			entries[i] = structuredEntry{Name: item.Key.String(), ChangeType: Adopt}
			continue
		}
		e := structuredEntry{
			APIVersion: item.APIVersion,
			Kind:       item.Key.Kind,
			Namespace:  item.Key.Namespace,
			Name:       item.Name,
			ChangeType: item.Action,
			Suppressed: r.suppressesKind(item),
		}
		e.Status.OldExists = item.Action != Add
		e.Status.NewExists = item.Action != Remove
		if item.Action == Modify && !e.Suppressed {
			e.Changes = fieldChanges(nil, item.Before, item.After)
		}
		entries[i] = e
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(entries)
}

// fieldChanges lists what differs at and below path. A nil node is absent.
// A new map or list is listed entry by entry, but a new item of a list whole.
func fieldChanges(path []string, before, after *node) []fieldChange {
	if before != nil && after != nil && yamledit.Equal(before, after) {
		return nil
	}
	var changes []fieldChange
	switch yamledit.TypeOf(after) {
	case yamledit.Map:
		old, next := yamledit.ByName(before), yamledit.ByName(after)
		all := maps.Clone(old)
		maps.Copy(all, next)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			changes = append(changes, fieldChanges(append(path, name), old[name], next[name])...)
		}
	case yamledit.List:
		for i := range max(len(yamledit.Items(before)), len(yamledit.Items(after))) {
			at := append(path, strconv.Itoa(i))
			old, next := itemAt(before, i), itemAt(after, i)
			if old != nil && next != nil && yamledit.TypeOf(old) == yamledit.TypeOf(next) {
				changes = append(changes, fieldChanges(at, old, next)...)
			} else {
				changes = append(changes, newFieldChange(at, old, next))
			}
		}
	}
	if len(changes) == 0 && len(path) > 0 {
		return []fieldChange{newFieldChange(path, before, after)}
	}
	return changes
}

func newFieldChange(path []string, before, after *node) fieldChange {
	c := fieldChange{Field: path[len(path)-1], Change: "replace", OldValue: jsonValue(before), NewValue: jsonValue(after)}
	switch {
	case c.NewValue == nil:
		c.Change = "remove"
	case c.OldValue == nil:
		c.Change = "add"
	}
	for _, step := range path[:len(path)-1] {
		switch {
		case step == "":
		case strings.Trim(step, "0123456789") == "":
			c.Path += "[" + step + "]"
		case c.Path == "":
			c.Path = step
		default:
			c.Path += "." + step
		}
	}
	return c
}

func jsonValue(n *node) json.RawMessage {
	if yamledit.TypeOf(n) == yamledit.Null {
		return nil
	}
	value := yamledit.JSON(n)
	if !json.Valid(value) { // it holds .inf or .nan
		return yamledit.JSON(yamledit.NewString(string(value)))
	}
	return value
}

func itemAt(list *node, i int) *node {
	if items := yamledit.Items(list); i < len(items) {
		return items[i]
	}
	return nil
}
