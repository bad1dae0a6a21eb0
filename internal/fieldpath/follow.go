package fieldpath

import (
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

type node = yamledit.Node

// intoKey returns what is left of p below a key of a map. There may be several
// readings, because the dots of a path may be inside a key.
func (p Path) intoKey(key string, siblings map[string]*node) []Path {
	first := p[0]
	if first.kind == everyChild {
		return []Path{p[1:]}
	}
	var rests []Path
	if first.isKey() && first.pattern.matches(key) {
		rests = append(rests, p[1:])
	}
	if first.kind == bareKey && strings.Contains(key, ".") {
		rests = append(rests, p.intoDottedKey(key, siblings)...)
	}
	return rests
}

// intoDottedKey joins more and more steps of p, so that tls.crt finds the key
// "tls.crt". It stops where a sibling "tls" is a map that holds "crt": the path means that.
func (p Path) intoDottedKey(key string, siblings map[string]*node) []Path {
	var rests []Path
	joined := p[0].String()
	rest := p[1:]
	for len(rest) > 0 && rest[0].kind == bareKey {
		next := rest[0].String()
		leadsThroughMap := yamledit.Get(siblings[joined], next) != nil
		if leadsThroughMap {
			break
		}
		joined += "." + next
		rest = rest[1:]
		glob := pattern(strings.Split(joined, "*"))
		if glob.matches(key) {
			rests = append(rests, rest)
		}
	}
	return rests
}

// intoItem returns what is left of p below an item of a list.
func (p Path) intoItem(index int, item *node) []Path {
	if p[0].picks(index, item) {
		return []Path{p[1:]}
	}
	return nil
}

func (s step) picks(index int, item *node) bool {
	switch s.kind {
	case everyChild:
		return true
	case itemAt:
		return s.index == index
	case itemWhere:
		value := yamledit.Get(item, s.field)
		return value != nil && s.pattern.matches(yamledit.Text(value))
	case bareKey:
		return s.String() == strconv.Itoa(index) // as in args.0
	}
	return false
}

// Set is several paths, which are followed together.
type Set []Path

func (s Set) below(into func(Path) []Path) Set {
	var rests Set
	for _, path := range s {
		rests = append(rests, into(path)...)
	}
	return rests
}

// arrived reports whether a path of s ends here.
func (s Set) arrived() bool {
	for _, path := range s {
		if len(path) == 0 {
			return true
		}
	}
	return false
}

// Find returns the values in n that the paths name. For a path that leads into
// text it returns the whole text, also if that does not parse but may hold the value.
func (s Set) Find(n *node) []*node {
	if len(s) == 0 || n == nil {
		return nil
	}
	if s.arrived() {
		return []*node{n}
	}
	var found []*node
	switch yamledit.TypeOf(n) {
	case yamledit.Map:
		siblings := yamledit.ByName(n)
		for _, e := range yamledit.Entries(n) {
			rests := s.below(func(p Path) []Path { return p.intoKey(e.Name, siblings) })
			found = append(found, rests.Find(e.Value)...)
		}
	case yamledit.List:
		for i, item := range yamledit.Items(n) {
			rests := s.below(func(p Path) []Path { return p.intoItem(i, item) })
			found = append(found, rests.Find(item)...)
		}
	case yamledit.String:
		if s.mayBeIn(yamledit.Text(n)) {
			found = append(found, n)
		}
	}
	return found
}

func (s Set) mayBeIn(text string) bool {
	if decoded, isEncoded := fromBase64(text); isEncoded && s.mayBeIn(decoded) {
		return true
	}
	if len(s.Find(Embedded(text))) > 0 {
		return true
	}
	for _, path := range s {
		if strings.Contains(text, path.lastKeyword()) {
			return true
		}
	}
	return false
}

// lastKeyword is some text of the last key in p, or "" if it has none.
func (p Path) lastKeyword() string {
	keyword := ""
	for _, s := range p {
		if s.isKey() {
			keyword = s.pattern[0]
		}
	}
	return keyword
}
