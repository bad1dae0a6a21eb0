package yamledit

import (
	"errors"
	"slices"
	"strings"
)

// reading is one way to take the start of a path as a step in a document.
type reading struct {
	key   string
	child *Node
	used  int // segments
}

// readings lists the children of n that the start of p can name, shortest key first.
func (p Path) readings(n *Node) []reading {
	if i, ok := p[0].index(); ok && i < len(Items(n)) {
		return []reading{{child: Items(n)[i], used: 1}}
	}
	if p[0].kind == index || TypeOf(n) != Map {
		return nil
	}
	var found []reading
	key := p[0].text
	for used := 1; ; used++ {
		if child := Get(n, key); child != nil {
			found = append(found, reading{key: key, child: child, used: used})
		}
		if used == len(p) || p[0].kind != bare || p[used].kind != bare {
			return found
		}
		key += "." + p[used].text
	}
}

// Lookup returns the value that p names in n, or nil.
func (p Path) Lookup(n *Node) *Node {
	if len(p) == 0 {
		return Resolve(n)
	}
	for _, r := range p.readings(n) {
		if found := p[r.used:].Lookup(r.child); found != nil {
			return found
		}
	}
	return nil
}

// ListWithoutIndex returns the start of p that leads to a list in root, if p
// goes on from there with a key and so can name nothing. Otherwise it returns nil.
func (p Path) ListWithoutIndex(root *Node) Path {
	for i := 1; i < len(p); i++ {
		_, isIndex := p[i].index()
		if !isIndex && TypeOf(p[:i].Lookup(root)) == List {
			return p[:i]
		}
	}
	return nil
}

// Set returns root with value at p. It creates missing maps, but no list item.
func (p Path) Set(root, value *Node) (*Node, error) { return p.set(0, root, value) }

// set is [Path.Set] at n, which the first done segments lead to.
func (p Path) set(done int, n, value *Node) (*Node, error) {
	rest := p[done:]
	if len(rest) == 0 {
		return value, nil
	}
	parent := "the document"
	if done > 0 {
		parent = p[:done].String()
	}
	i, isIndex := rest[0].index()
	switch t := TypeOf(n); {
	case t == List && isIndex && i >= len(Items(n)):
		return nil, Errorf(n, "%s is a list of %d, so it has no item %d", parent, len(Items(n)), i)
	case t == List && isIndex:
		return p.setItem(done, n, i, value)
	case isIndex && t == Null:
		return nil, Errorf(n, "%s is missing, so it has no item %d", parent, i)
	case rest[0].kind == index:
		return nil, Errorf(n, "%s is %s; it must be a list", parent, t)
	case t != Map && t != Null:
		return nil, Errorf(n, "%s is %s; it must be a map", parent, t)
	}
	return p.setKey(done, n, value)
}

func (p Path) setItem(done int, list *Node, i int, value *Node) (*Node, error) {
	items := slices.Clone(Items(list))
	item, err := p.set(done+1, items[i], value)
	if err != nil {
		return nil, err
	}
	items[i] = InPlaceOf(items[i], item)
	return WithItems(list, items), nil
}

func (p Path) setKey(done int, n, value *Node) (*Node, error) {
	r, ok := p[done:].choose(n)
	if !ok {
		return nil, Errorf(n, `cannot tell which dots of %s are inside a key; spell the key out, as in labels["a.b/c"]`, p)
	}
	child, err := p.set(done+r.used, r.child, value)
	if e, ok := errors.AsType[*Error](err); ok && e.Line == 0 && n != nil {
		e.Line = n.Line
	}
	if err != nil {
		return nil, err
	}
	return With(n, r.key, child), nil
}

// choose picks the key of m to write under. It reports false rather than guess.
func (p Path) choose(m *Node) (reading, bool) {
	readings := p.readings(m)
	var complete []reading
	for _, r := range readings {
		if p[r.used:].Lookup(r.child) != nil {
			complete = append(complete, r)
		}
	}
	if len(complete) > 0 {
		return complete[0], len(complete) == 1
	}
	if len(readings) > 0 {
		return readings[0], len(readings) == 1
	}
	// A slash marks a key like example.com/team, whose start nothing shows.
	for i := 1; i < len(p) && p[i-1].kind == bare && p[i].kind == bare; i++ {
		if strings.Contains(p[i].text, "/") {
			return reading{}, false
		}
	}
	return reading{key: p[0].text, used: 1}, true
}
