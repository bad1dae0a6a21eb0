package yamledit

import "slices"

// Resolve returns the node that an alias stands for, or n itself.
func Resolve(n *Node) *Node {
	if n != nil && n.Kind == aliasNode {
		return n.Alias
	}
	return n
}

// Get follows keys down from n. It returns nil where one is missing.
func Get(n *Node, keys ...string) *Node {
	for _, key := range keys {
		n, _ = find(n, key)
	}
	return Resolve(n)
}

// find returns the value of key and its index in m.Content. The value is nil
// if the key is missing.
func find(m *Node, key string) (value *Node, index int) {
	m = Resolve(m)
	if m == nil || m.Kind != mapNode {
		return nil, 0
	}
	for i := len(m.Content) - 1; i > 0; i -= 2 {
		if !isMerge(m.Content[i-1]) {
			if KeyName(m.Content[i-1]) == key {
				return m.Content[i], i
			}
			continue
		}
		for _, merged := range mergedMaps(m.Content[i]) {
			if value, _ := find(merged, key); value != nil {
				return value, inherited
			}
		}
	}
	return nil, 0
}

func isMerge(key *Node) bool { return key.Value == "<<" && key.Tag == "!!merge" }

// mergedMaps lists the maps that a merge key brings in, strongest first.
func mergedMaps(value *Node) []*Node {
	if TypeOf(value) == List {
		return Items(value)
	}
	return []*Node{value}
}

// Entry is a key of a map and its value, which may be an alias.
type Entry struct {
	Name       string
	Key, Value *Node
}

// Entries lists a map in order, with merge keys applied and each key once.
// It returns nil for anything but a map.
func Entries(m *Node) []Entry {
	if TypeOf(m) != Map {
		return nil
	}
	size := len(Resolve(m).Content) / 2
	entries := appendStrongestFirst(make([]Entry, 0, size), make(map[string]bool, size), m)
	slices.Reverse(entries)
	return entries
}

// appendStrongestFirst adds those entries of m whose names have not been seen.
func appendStrongestFirst(entries []Entry, seen map[string]bool, m *Node) []Entry {
	if TypeOf(m) != Map {
		return entries
	}
	content := Resolve(m).Content
	for i := len(content) - 2; i >= 0; i -= 2 {
		key, value := content[i], content[i+1]
		if isMerge(key) {
			for _, merged := range mergedMaps(value) {
				entries = appendStrongestFirst(entries, seen, merged)
			}
			continue
		}
		if name := KeyName(key); !seen[name] {
			seen[name] = true
			entries = append(entries, Entry{Name: name, Key: key, Value: value})
		}
	}
	return entries
}

// ByName indexes a map, in which [Get] would search for each key.
func ByName(m *Node) map[string]*Node {
	entries := Entries(m)
	values := make(map[string]*Node, len(entries))
	for _, e := range entries {
		values[e.Name] = e.Value
	}
	return values
}

// Items returns the items of a list, and nil for anything else.
// The caller must not change the slice.
func Items(list *Node) []*Node {
	if TypeOf(list) != List {
		return nil
	}
	return Resolve(list).Content
}
