package postrender

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/mergekey"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// listMerge merges a patch into a list whose items have a merge key.
//
// It gives the patch's items the patch's order, as Kubernetes does, and moves
// as few as it can. A new item goes after the one before it, or else first.
type listMerge struct {
	merger
	old  *yamledit.Node
	key  string
	keys []string

	// slots has an empty one for the front of the list, and then one for each old item.
	slots []*slot
	byKey map[string][]*slot
	// cursor is the slot of the patch's last item so far. A new item goes after insertAt.
	cursor, insertAt int
}

// slot is an item, and the items that have been put right after it.
type slot struct {
	item      *yamledit.Node // nil once it is deleted or moved
	index     int            // in slots, or placed
	followers []*slot
}

// placed is the index of a slot that the patch has added or moved.
const placed = -1

func newListMerge(m merger, old *yamledit.Node, key string, keys []string) *listMerge {
	l := &listMerge{merger: m, old: old, key: key, keys: keys, slots: []*slot{{}}, byKey: map[string][]*slot{}}
	for _, item := range yamledit.Items(old) {
		s := &slot{item: item, index: len(l.slots)}
		l.slots = append(l.slots, s)
		l.file(s)
	}
	return l
}

func (l *listMerge) file(s *slot) {
	id := itemField(s.item, l.key)
	l.byKey[id] = append(l.byKey[id], s)
}

func (l *listMerge) name() string { return l.keys[len(l.keys)-1] }

// apply deletes first, as Kubernetes does, so that one patch can replace an item whole.
func (l *listMerge) apply(patch []*yamledit.Node) (*yamledit.Node, error) {
	var deletions, changes []*yamledit.Node
	for _, item := range patch {
		switch {
		case itemField(item, l.key) == "":
			what := strings.Replace(l.key, mergekey.ScalarSet, "text", 1)
			return nil, l.Errorf(l.old, "the patch has an item in %s without the %s that identifies it", strings.Join(l.keys, "."), what)
		case directive(item) == "delete":
			deletions = append(deletions, item)
		default:
			changes = append(changes, item)
		}
	}
	if err := l.each(deletions, l.delete); err != nil {
		return nil, err
	}
	if err := l.each(changes, l.change); err != nil {
		return nil, err
	}
	merged := l.list()
	if l.name() == "env" {
		merged = yamledit.WithItems(merged, afterTheirReferences(yamledit.Items(merged), changes))
	}
	if len(deletions) > 0 && len(changes) > 0 {
		merged = yamledit.Assign(l.old, merged) // an item may be back as it was
	}
	return merged, nil
}

// each calls do for each item of patch, with the slots that the item names.
func (l *listMerge) each(patch []*yamledit.Node, do func(item *yamledit.Node, targets []*slot) error) error {
	siblings := map[string][]*yamledit.Node{}
	for _, item := range patch {
		id := itemField(item, l.key)
		siblings[id] = append(siblings[id], item)
	}
	for _, item := range patch {
		targets, err := l.targets(item, siblings[itemField(item, l.key)])
		if err != nil {
			return err
		}
		if err := do(item, targets); err != nil {
			return err
		}
	}
	return nil
}

func (l *listMerge) delete(_ *yamledit.Node, targets []*slot) error {
	for _, target := range targets {
		target.item = nil
	}
	return nil
}

func (l *listMerge) change(item *yamledit.Node, targets []*slot) error {
	if len(targets) == 0 {
		return l.insert(item)
	}
	for _, target := range targets {
		merged, err := l.merge(target.item, item, l.keys)
		if err != nil {
			return err
		}
		target.item = yamledit.InPlaceOf(target.item, merged)
	}
	l.keepPatchOrder(item, targets)
	return nil
}

// keepPatchOrder makes the patch's item follow the patch's earlier items. It
// moves the item if it stands before them, and otherwise moves the cursor to it.
func (l *listMerge) keepPatchOrder(item *yamledit.Node, targets []*slot) {
	target := targets[len(targets)-1]
	if target.index == placed {
		return
	}
	if len(targets) == 1 && l.isBeforeEarlierItems(target) {
		l.place(target.item)
		target.item = nil
		return
	}
	if l.name() == "env" && len(references(item)) > 0 {
		// Its references may have put it this late, and it must not drag the rest along.
		l.insertAt = max(l.insertAt, target.index)
		return
	}
	l.cursor = max(l.cursor, target.index)
	l.insertAt = l.cursor
}

// isBeforeEarlierItems reports whether s stands before an item that the patch has named already.
func (l *listMerge) isBeforeEarlierItems(s *slot) bool {
	if s.index == l.cursor {
		return len(s.followers) > 0
	}
	return s.index < l.cursor
}

func (l *listMerge) insert(item *yamledit.Node) error {
	fresh, err := l.merge(nil, item, l.keys)
	if err != nil {
		return err
	}
	if l.name() == "containers" || strings.HasSuffix(l.name(), "Containers") {
		if err := l.checkNewContainer(fresh); err != nil {
			return err
		}
	}
	l.place(fresh)
	return nil
}

func (l *listMerge) place(item *yamledit.Node) {
	l.cursor = l.insertAt
	s := &slot{item: yamledit.Unplaced(item), index: placed}
	l.slots[l.cursor].followers = append(l.slots[l.cursor].followers, s)
	l.file(s)
}

// checkNewContainer refuses a container that was meant to be one of the chart's.
func (l *listMerge) checkNewContainer(container *yamledit.Node) error {
	name := itemField(container, "name")
	if strings.ContainsAny(name, "*?[") {
		return l.Errorf(l.old, "a patch takes no pattern for a container's name; to edit each container, give the rule `containers: {patch: ...}`")
	}
	if itemField(container, "image") != "" {
		return nil
	}
	var names []string
	for _, existing := range yamledit.Items(l.old) {
		names = append(names, itemField(existing, "name"))
	}
	if len(names) == 0 {
		return l.Errorf(l.old, "the patch would add %q to %s with no image", name, l.name())
	}
	return l.Errorf(l.old, "the patch would add %q to %s with no image; the names there are %s", name, l.name(), strings.Join(names, ", "))
}

func (l *listMerge) list() *yamledit.Node {
	var items []*yamledit.Node
	for _, s := range l.slots {
		if s.item != nil {
			items = append(items, s.item)
		}
		for _, follower := range s.followers {
			items = append(items, follower.item)
		}
	}
	return yamledit.WithItems(l.old, items)
}

// tieBreakers returns the further fields that tell apart items with the same merge key.
func tieBreakers(key string) []string {
	switch key {
	case "port", "containerPort":
		return []string{"protocol", "name"}
	case "topologyKey":
		return []string{"whenUnsatisfiable"}
	}
	return nil
}

// targets returns the slots that item names. siblings are the patch's items with the same key.
func (l *listMerge) targets(item *yamledit.Node, siblings []*yamledit.Node) ([]*slot, error) {
	found := slices.DeleteFunc(slices.Clone(l.byKey[itemField(item, l.key)]), func(s *slot) bool { return s.item == nil })
	fields := tieBreakers(l.key)
	for _, field := range fields {
		wanted := itemField(item, field)
		isAmbiguous := len(found) > 1 || len(siblings) > 1
		isAnotherPort := field == "protocol" && len(found) == 1 && insistsOnProtocol(item, found[0].item)
		if isAmbiguous && wanted != "" || isAnotherPort {
			found = slices.DeleteFunc(found, func(s *slot) bool { return itemField(s.item, field) != wanted })
			siblings = slices.DeleteFunc(slices.Clone(siblings), func(other *yamledit.Node) bool { return itemField(other, field) != wanted })
		}
	}
	if len(found) > 1 && len(fields) > 0 {
		return nil, l.Errorf(l.old, "several items in %s have that %s; give the patch's item a %s", strings.Join(l.keys, "."), l.key, fields[len(fields)-1])
	}
	return found, nil
}

// insistsOnProtocol is false for a patch that leaves the protocol out and does not name another port.
func insistsOnProtocol(port, existing *yamledit.Node) bool {
	name := itemField(port, "name")
	return yamledit.Get(port, "protocol") != nil || name != "" && name != itemField(existing, "name")
}

func itemField(item *yamledit.Node, key string) string {
	switch key {
	case mergekey.ScalarSet:
		return yamledit.Text(item)
	case "protocol":
		return cmp.Or(yamledit.Text(yamledit.Get(item, key)), "TCP")
	}
	return yamledit.Text(yamledit.Get(item, key))
}
