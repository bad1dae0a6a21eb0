package report

import (
	"strconv"

	yaml "go.yaml.in/yaml/v2"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Marshal writes n as helm-diff writes the objects that it re-encodes, with
// this library's quoting, folding and key order. Maps less than sortFrom levels
// deep keep their order.
func Marshal(n *node, sortFrom int) (string, error) {
	text, err := yaml.Marshal(goValue(n, sortFrom))
	return string(text), err
}

// Values of sortFrom.
const (
	SortAll      = 0
	SortBelowTop = 1
	SortNone     = 1 << 30
)

func goValue(n *node, sortFrom int) any {
	switch yamledit.TypeOf(n) {
	case yamledit.Null:
		return nil
	case yamledit.Bool:
		return yamledit.Text(n) == "true"
	case yamledit.Number:
		return goNumber(yamledit.Text(n))
	case yamledit.List:
		items := make([]any, len(yamledit.Items(n)))
		for i, item := range yamledit.Items(n) {
			items[i] = goValue(item, sortFrom-1)
		}
		return items
	case yamledit.Map:
		return goMap(n, sortFrom)
	}
	return yamledit.Text(n)
}

func goMap(n *node, sortFrom int) any {
	ordered := yaml.MapSlice{}
	for _, e := range yamledit.Entries(n) {
		item := yaml.MapItem{Key: e.Name, Value: goValue(e.Value, sortFrom-1)}
		if t := yamledit.TypeOf(e.Key); t == yamledit.Number || t == yamledit.Bool {
			item.Key = goValue(e.Key, 0)
		}
		ordered = append(ordered, item)
	}
	if sortFrom > 0 {
		return ordered
	}
	sorted := make(map[any]any, len(ordered))
	for _, item := range ordered {
		sorted[item.Key] = item.Value
	}
	return sorted
}

func goNumber(text string) any {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return i
	}
	if u, err := strconv.ParseUint(text, 10, 64); err == nil {
		return u
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return f
	}
	return text
}
