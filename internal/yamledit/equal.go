package yamledit

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Equal reports whether a and b are the same JSON value.
func Equal(a, b *Node) bool {
	a, b = Resolve(a), Resolve(b)
	if a == b {
		return true
	}
	if a == nil || b == nil {
		return TypeOf(a) == TypeOf(b)
	}
	switch {
	case a.Kind != b.Kind:
		return false
	case a.Kind == yaml.ScalarNode:
		return sameSpelling(a, b) || TypeOf(a) == TypeOf(b) && Text(a) == Text(b)
	case a.Kind == yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	}
	if aligned, equal := equalInOrder(a.Content, b.Content); aligned {
		return equal
	}
	return slices.EqualFunc(SortedEntries(a), SortedEntries(b), func(x, y Entry) bool {
		return x.Name == y.Name && Equal(x.Value, y.Value)
	})
}

func sameSpelling(a, b *Node) bool {
	return a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode && a.Value == b.Value && a.Style == b.Style && a.Tag == b.Tag
}

// equalInOrder compares maps that have the same keys in the same order, which
// is usual and needs no allocation.
func equalInOrder(a, b []*Node) (aligned, equal bool) {
	if len(a) != len(b) {
		return false, false
	}
	for i := 0; i < len(a); i += 2 {
		if !sameSpelling(a[i], b[i]) || isMerge(a[i]) {
			return false, false
		}
	}
	for i := len(a) - 1; i > 0; i -= 2 {
		if !Equal(a[i], b[i]) {
			// The difference is void if a later key overrides this one.
			later, _ := find(&Node{Kind: yaml.MappingNode, Content: a[i+1:]}, Text(a[i-1]))
			return later == nil, false
		}
	}
	return true, true
}

// SortedEntries is [Entries] ordered by name.
func SortedEntries(m *Node) []Entry {
	entries := Entries(m)
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// JSON returns n as compact JSON with sorted keys, so equal values give equal bytes.
func JSON(n *Node) []byte { return appendJSON(nil, n) }

func appendJSON(out []byte, n *Node) []byte {
	switch TypeOf(n) {
	case Null:
		return append(out, "null"...)
	case String:
		return appendQuoted(out, Text(n))
	case List:
		out = append(out, '[')
		for i, item := range Items(n) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(out, item)
		}
		return append(out, ']')
	case Map:
		out = append(out, '{')
		for i, e := range SortedEntries(n) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(append(appendQuoted(out, e.Name), ':'), e.Value)
		}
		return append(out, '}')
	default:
		return append(out, Text(n)...)
	}
}

// FromJSON reads one JSON value, in its own key order. The YAML parser would
// refuse a surrogate pair, and would mark every node as flow style.
func FromJSON(data []byte) (*Node, error) {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	return readJSON(decoder)
}

func readJSON(decoder *json.Decoder) (*Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return NewString(token), nil
	case json.Number:
		return NewPlain(token.String()), nil
	case bool:
		if token {
			return NewPlain("true"), nil
		}
		return NewPlain("false"), nil
	case json.Delim:
		n := &Node{Kind: yaml.SequenceNode}
		if token == '{' {
			n.Kind = yaml.MappingNode
		}
		for decoder.More() {
			child, err := readJSON(decoder)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err = decoder.Token()
		return n, err
	}
	return NewPlain("null"), nil
}
