package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// driftOf returns the differences between before and after that undo somebody else's work.
func driftOf(s *step, before, after fields) []Drift {
	if after == nil || before == nil && s.stored == nil {
		return nil
	}
	if before == nil {
		return []Drift{{Object: s.Ref}}
	}
	root := difference{before: before, after: after, stored: s.storedBody(), owners: ownersOf(s.live)}
	drift := root.drift()
	for i := range drift {
		drift[i].Object = s.Ref
	}
	return drift
}

// difference is the value that one path has now, will have, and has in the baseline.
type difference struct {
	path                  string
	before, after, stored any
	owners                owners
}

func (d difference) drift() []Drift {
	if equal(d.before, d.after) || equal(d.before, d.stored) {
		return nil
	}
	if mapAt(d.before) != nil && mapAt(d.after) != nil {
		return d.driftInMap()
	}
	if hasMaps(d.before) && hasMaps(d.after) {
		return d.driftInList()
	}
	manager := d.owners.other()
	wasRemoved := d.before == nil && !isZero(d.stored)
	if wasRemoved || d.before != nil && manager != "" {
		return []Drift{{Path: d.path, Manager: manager}}
	}
	return nil
}

func hasMaps(value any) bool {
	list := listAt(value)
	return len(list) > 0 && mapAt(list[0]) != nil
}

func (d difference) driftInMap() []Drift {
	union := maps.Clone(mapAt(d.before))
	maps.Copy(union, mapAt(d.after))
	var drift []Drift
	for _, key := range slices.Sorted(maps.Keys(union)) {
		child := difference{
			path:   joinPath(d.path, key),
			before: valueAt(d.before, key),
			after:  valueAt(d.after, key),
			stored: valueAt(d.stored, key),
			owners: d.owners.field(key),
		}
		drift = append(drift, child.drift()...)
	}
	return drift
}

func (d difference) driftInList() []Drift {
	var drift []Drift
	visit := func(item any, index int) {
		child := difference{
			path:   itemPath(d.path, item, index),
			before: counterpart(listAt(d.before), item, index),
			after:  counterpart(listAt(d.after), item, index),
			stored: counterpart(listAt(d.stored), item, index),
		}
		child.owners = d.owners.item(child.before)
		drift = append(drift, child.drift()...)
	}
	for i, item := range listAt(d.before) {
		visit(item, i)
	}
	for i, item := range listAt(d.after) {
		if counterpart(listAt(d.before), item, i) == nil {
			visit(item, i)
		}
	}
	return drift
}

func joinPath(path, key string) string {
	switch {
	case strings.ContainsAny(key, ". []\""):
		return fmt.Sprintf("%s[%q]", path, key)
	case path == "":
		return key
	default:
		return path + "." + key
	}
}

func itemPath(path string, item any, index int) string {
	key := itemKey(item)
	if key == "" {
		return fmt.Sprintf("%s[%d]", path, index)
	}
	return fmt.Sprintf("%s[%s=%v]", path, key, valueAt(item, key))
}
