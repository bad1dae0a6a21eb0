package yamledit

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Type is what a node holds once it is JSON.
type Type int

// The types. A nil node is Null.
const (
	Null Type = iota
	Bool
	Number
	String
	List
	Map
)

// String names the type as a message would: "a list".
func (t Type) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "a map"}[t]
}

// NewString returns a string that takes the quoting of the value it replaces,
// and is otherwise quoted only if it must be.
func NewString(s string) *Node { return NewStyled(s, inheritsStyle) }

// NewStyled returns a string that is written in style where the text allows.
func NewStyled(s string, style yaml.Style) *Node {
	return &Node{Kind: scalarNode, Tag: "!!str", Value: s, Style: style}
}

// NewPlain returns what s means when it is written without quotes.
func NewPlain(s string) *Node { return &Node{Kind: scalarNode, Value: s} }

// TypeOf returns the type of n.
func TypeOf(n *Node) Type {
	n = Resolve(n)
	switch {
	case n == nil:
		return Null
	case n.Kind == mapNode:
		return Map
	case n.Kind == listNode:
		return List
	}
	if _, ok := boolean(n.Value); ok && n.Style == 0 {
		return Bool
	}
	switch n.ShortTag() {
	case "!!null":
		return Null
	case "!!bool":
		return Bool
	case "!!int", "!!float":
		return Number
	}
	return String
}

// Text returns a scalar as JSON would spell it, without quotes: 0440 is "288"
// and yes is "true". It is empty for null, a list and a map.
func Text(n *Node) string {
	n = Resolve(n)
	if n != nil && n.Tag == "!!str" && (n.Style != 0 || len(n.Value) > len("off")) {
		return n.Value // most keys, on the path of every lookup
	}
	switch TypeOf(n) {
	case Bool:
		b, _ := boolean(n.Value)
		return strconv.FormatBool(b)
	case Number:
		return number(n.Value)
	case String:
		if n.Tag == "!!binary" {
			if data, err := base64.StdEncoding.DecodeString(n.Value); err == nil {
				return string(data)
			}
		}
		return n.Value
	default:
		return ""
	}
}

// KeyName is [Text] for a key. Kubernetes spells a fraction there with the precision of a float32.
func KeyName(key *Node) string {
	key = Resolve(key)
	if key.Tag == "!!str" || key.ShortTag() != "!!float" {
		return Text(key)
	}
	f, err := strconv.ParseFloat(Text(key), 64)
	switch {
	case err != nil: // .inf or .nan
		return strings.ToLower(strings.TrimPrefix(key.Value, "+"))
	case f == 0 && strings.HasPrefix(key.Value, "-") && strings.ContainsAny(key.Value, ".eE"):
		return "-0"
	case math.IsInf(float64(float32(f)), 1):
		return ".inf"
	case math.IsInf(float64(float32(f)), -1):
		return "-.inf"
	}
	return strconv.FormatFloat(f, 'g', -1, 32)
}

func boolean(s string) (value, ok bool) {
	switch s {
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, true
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

func number(s string) string {
	digits := strings.ReplaceAll(s, "_", "")
	if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return strconv.FormatInt(i, 10)
	}
	if u, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return strconv.FormatUint(u, 10)
	}
	f, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil:
		return s
	case f == 0:
		return "0"
	case math.Abs(f) < 1e21 && math.Abs(f) >= 1e-6:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return strconv.FormatFloat(f, 'e', -1, 64)
}
