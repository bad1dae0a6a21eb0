// Package fieldpath reads, prints and follows the paths of diff.ignore and
// diff.mask. Unlike a path of "set", one may stand for many values:
//
//	data.token                          a key; data.tls.crt also finds the key "tls.crt"
//	metadata.annotations["checksum/*"]  a quoted key; * is any text
//	spec.ports[*].nodePort              every item
//	args[2]                             an item by its index
//	containers[name=app].image          the items whose field has this value
//	data["app.json"].server.port        a value inside text that holds JSON or YAML
package fieldpath

import (
	"slices"
	"strconv"
	"strings"
)

// Path names values in an object. The empty path is the object itself.
type Path []step

type stepKind int

const (
	bareKey stepKind = iota // a key, or the part of one between two dots
	quotedKey
	itemAt
	itemWhere
	everyChild
)

type step struct {
	kind stepKind
	// pattern is a key, or the value of field.
	pattern pattern
	field   string
	index   int
}

// Key returns p followed by exactly this key.
func (p Path) Key(key string) Path {
	kind := quotedKey
	if isPlainWord(key) {
		kind = bareKey
	}
	return p.with(step{kind: kind, pattern: pattern{key}})
}

// Index returns p followed by the item at index.
func (p Path) Index(index int) Path {
	return p.with(step{kind: itemAt, index: index})
}

// Where returns p followed by the items whose field is exactly value.
func (p Path) Where(field, value string) Path {
	return p.with(step{kind: itemWhere, field: field, pattern: pattern{value}})
}

// Every returns p followed by all items.
func (p Path) Every() Path { return p.with(step{kind: everyChild}) }

func (p Path) with(s step) Path { return append(slices.Clip(p), s) }

// CutKey returns p without its first step, if that names key.
func (p Path) CutKey(key string) (rest Path, found bool) {
	if len(p) == 0 || !p[0].isKey() || !p[0].pattern.matches(key) {
		return nil, false
	}
	return p[1:], true
}

// AnyItem returns p with [*] in place of each step that picks some items.
func (p Path) AnyItem() Path {
	general := slices.Clone(p)
	for i, s := range general {
		if s.kind == itemAt || s.kind == itemWhere {
			general[i] = step{kind: everyChild}
		}
	}
	return general
}

// Overlaps reports whether one of two paths may lead into the other. It takes
// any two items of a list for the same.
func (p Path) Overlaps(other Path) bool {
	common := min(len(p), len(other))
	return slices.EqualFunc(p[:common], other[:common], func(a, b step) bool {
		if a.isKey() && b.isKey() {
			return slices.Equal(a.pattern, b.pattern)
		}
		return a.isKey() == b.isKey()
	})
}

func (s step) isKey() bool { return s.kind == bareKey || s.kind == quotedKey }

// String returns p on one line, in a form that [Parse] reads back.
func (p Path) String() string {
	var text strings.Builder
	for i, s := range p {
		if s.kind == bareKey && i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(s.String())
	}
	return text.String()
}

func (s step) String() string {
	switch s.kind {
	case bareKey:
		return strings.Join(s.pattern, "*")
	case quotedKey:
		return "[" + s.pattern.quoted() + "]"
	case itemAt:
		return "[" + strconv.Itoa(s.index) + "]"
	case itemWhere:
		if len(s.pattern) == 1 && isPlainWord(s.pattern[0]) {
			return "[" + s.field + "=" + s.pattern[0] + "]"
		}
		return "[" + s.field + "=" + s.pattern.quoted() + "]"
	}
	return "[*]"
}

func isPlainWord(s string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return s != "" && strings.Trim(s, plain) == ""
}

// pattern is the literal texts between the stars of a glob.
type pattern []string

func (p pattern) matches(s string) bool {
	if len(p) == 1 {
		return s == p[0]
	}
	rest, found := strings.CutPrefix(s, p[0])
	if !found {
		return false
	}
	for _, literal := range p[1 : len(p)-1] {
		_, rest, found = strings.Cut(rest, literal)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(rest, p[len(p)-1])
}

// quoted writes a star that is no wildcard as \*.
func (p pattern) quoted() string {
	parts := make([]string, len(p))
	for i, literal := range p {
		quoted := strconv.Quote(literal)
		parts[i] = strings.ReplaceAll(quoted[1:len(quoted)-1], "*", `\*`)
	}
	return `"` + strings.Join(parts, "*") + `"`
}
