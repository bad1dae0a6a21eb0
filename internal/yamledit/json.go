package yamledit

import (
	"bytes"
	"encoding/json"
	"strconv"
)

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
			out = appendQuoted(out, e.Name)
			out = append(out, ':')
			out = appendJSON(out, e.Value)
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
	decoder := json.NewDecoder(bytes.NewReader(data))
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
		return NewPlain(strconv.FormatBool(token)), nil
	case json.Delim:
		n := &Node{Kind: listNode}
		if token == '{' {
			n.Kind = mapNode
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
