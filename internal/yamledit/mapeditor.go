package yamledit

import "slices"

// MapEditor reads and changes many keys of one map, each in constant time,
// where [Get], [With] and [Without] would search or copy the map for each.
type MapEditor struct {
	original *Node
	content  []*Node
	current  map[string]placedEntry
	removed  map[string]removal
	changed  bool
}

// removal is a key that is taken out of the content before an index.
type removal struct {
	key    *Node
	before int
}

// placedEntry is an entry and the index of its value in the map's content.
type placedEntry struct {
	key, value *Node
	index      int // or inherited
}

// inherited is the index of a value that comes from a merge key.
const inherited = -1

// EditMap starts to edit m. Anything but a map counts as an empty one.
func EditMap(m *Node) *MapEditor {
	e := &MapEditor{original: m}
	if TypeOf(m) == Map {
		e.content = slices.Clone(Resolve(m).Content)
	}
	e.current = make(map[string]placedEntry, len(e.content)/2)
	for i := 0; i < len(e.content); i += 2 {
		key, value := e.content[i], e.content[i+1]
		if !isMerge(key) {
			e.current[KeyName(key)] = placedEntry{key: key, value: value, index: i + 1}
			continue
		}
		for _, merged := range Entries(newMap(e.content[i : i+2])) {
			e.current[merged.Name] = placedEntry{key: merged.Key, value: merged.Value, index: inherited}
		}
	}
	return e
}

// Get returns the value that key has now, or nil.
func (e *MapEditor) Get(key string) *Node { return Resolve(e.current[key].value) }

// Set gives key the value.
func (e *MapEditor) Set(key string, value *Node) {
	entry, exists := e.current[key]
	if exists && Resolve(entry.value) == Resolve(value) {
		return
	}
	switch {
	case exists && entry.index == inherited:
		entry = e.add(Unplaced(entry.key)) // "80" would not override an inherited 80
	case !exists && e.removed[key].key != nil:
		entry = e.add(Unplaced(e.removed[key].key))
	case !exists:
		entry = e.add(NewString(key))
	}
	entry.value = value
	e.content[entry.index] = value
	e.current[key] = entry
	e.changed = true
}

func (e *MapEditor) add(key *Node) placedEntry {
	e.content = append(e.content, key, nil)
	return placedEntry{key: key, index: len(e.content) - 1}
}

// SetString gives key the string s, unless it has it already.
func (e *MapEditor) SetString(key, s string) {
	if !isString(e.Get(key), s) {
		e.Set(key, NewString(s))
	}
}

// Remove takes key out of the map.
func (e *MapEditor) Remove(key string) {
	entry, exists := e.current[key]
	if !exists {
		return
	}
	if e.removed == nil {
		e.removed = map[string]removal{}
	}
	e.removed[key] = removal{key: entry.key, before: len(e.content)}
	delete(e.current, key)
	e.changed = true
}

// Node returns the edited map, which is the original if nothing changed.
func (e *MapEditor) Node() *Node {
	if !e.changed {
		return e.original
	}
	content := make([]*Node, 0, len(e.content))
	for i := 0; i < len(e.content); i += 2 {
		key := e.content[i]
		if len(e.removed) == 0 || isMerge(key) || i >= e.removed[KeyName(key)].before {
			content = append(content, key, e.content[i+1])
		}
	}
	edited := withContent(e.original, mapNode, content)
	if len(e.removed) == 0 || !slices.ContainsFunc(content, isMerge) {
		return edited
	}
	return e.withoutInherited(edited)
}

// withoutInherited spells out the merge keys of m if they still supply a removed key.
func (e *MapEditor) withoutInherited(m *Node) *Node {
	entries := Entries(m)
	if len(entries) == len(e.current) {
		return m
	}
	entries = slices.DeleteFunc(entries, func(entry Entry) bool { return e.Get(entry.Name) == nil })
	return WithEntries(m, entries)
}

// WithoutKeys returns m without any of keys.
func WithoutKeys(m *Node, keys ...string) *Node {
	e := EditMap(m)
	for _, key := range keys {
		e.Remove(key)
	}
	return e.Node()
}
