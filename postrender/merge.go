package postrender

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/mergekey"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// merger applies a strategic merge patch to one object. kyaml's own merge
// loses one of two ports that share a number, and apimachinery's loses the text.
type merger struct {
	*object
	group        string
	podTemplates []string
}

func newMerger(o *object) merger {
	m := merger{object: o, group: o.Group()}
	for _, path := range o.podPaths() {
		m.podTemplates = append(m.podTemplates, path.String())
	}
	return m
}

// newPodMerger takes keys that start at a pod template, which is Kubernetes' own in any kind.
func newPodMerger(o *object) merger { return merger{object: o} }

func (m merger) mergeKey(keys []string) string { return mergekey.Of(m.group, m.podTemplates, keys) }

func below(keys []string, key string) []string { return append(slices.Clip(keys), key) }

// merge returns old with patch applied. keys lead to both.
func (m merger) merge(old, patch *yamledit.Node, keys []string) (*yamledit.Node, error) {
	switch {
	case yamledit.TypeOf(patch) == yamledit.List:
		return m.mergeList(old, patch, keys)
	case yamledit.TypeOf(patch) != yamledit.Map:
		return yamledit.Assign(old, patch), nil
	case old != nil && m.replacesMap(patch, keys):
		fresh, err := m.mergeMap(nil, patch, keys)
		if err != nil {
			return nil, err
		}
		return yamledit.Assign(old, fresh), nil
	}
	return m.mergeMap(old, patch, keys)
}

func (m merger) replacesMap(patch *yamledit.Node, keys []string) bool {
	if given := directive(patch); given != "" {
		return given == "replace"
	}
	return mergekey.ReplacesMap(m.group, m.Kind, keys)
}

func (m merger) mergeMap(old, patch *yamledit.Node, keys []string) (*yamledit.Node, error) {
	if yamledit.TypeOf(old) != yamledit.Map {
		old = yamledit.WithEntries(nil, nil)
	}
	target := yamledit.EditMap(old)
	entries := yamledit.Entries(patch)
	for _, entry := range entries {
		applyRemovals(target, entry)
	}
	for _, entry := range entries {
		if err := m.mergeEntry(target, entry, keys); err != nil {
			return nil, err
		}
	}
	for _, entry := range entries {
		key, sorts := strings.CutPrefix(entry.Name, orderPrefix)
		if sorts && yamledit.TypeOf(target.Get(key)) == yamledit.List {
			target.Set(key, inElementOrder(target.Get(key), yamledit.Get(old, key), entry.Value, m.mergeKey(below(keys, key))))
		}
	}
	return target.Node(), nil
}

func (m merger) mergeEntry(target *yamledit.MapEditor, entry yamledit.Entry, keys []string) error {
	if isDirective(entry.Name) {
		return nil
	}
	if yamledit.TypeOf(entry.Value) == yamledit.Null || directive(entry.Value) == "delete" {
		target.Remove(entry.Name)
		return nil
	}
	old := target.Get(entry.Name)
	value, err := m.merge(old, entry.Value, below(keys, entry.Name))
	if err != nil {
		return err
	}
	// A patch that only deletes must not create the parent of what is not there.
	onlyDeletes := !hasContent(value) && hasContent(entry.Value)
	if !onlyDeletes || hasContent(old) {
		target.Set(entry.Name, value)
	}
	return nil
}

// hasContent reports whether n is a map or a list that is not empty.
func hasContent(n *yamledit.Node) bool { return n != nil && len(yamledit.Resolve(n).Content) > 0 }

func (m merger) mergeList(old, patch *yamledit.Node, keys []string) (*yamledit.Node, error) {
	items := slices.DeleteFunc(slices.Clone(yamledit.Items(patch)), func(item *yamledit.Node) bool {
		return directive(item) == "replace" && len(yamledit.Entries(item)) == 1
	})
	asksToReplace := len(items) < len(yamledit.Items(patch))
	key := m.mergeKey(keys)
	if key == "" || asksToReplace {
		return m.replaceList(old, items, keys)
	}
	return newListMerge(m, old, key, keys).apply(items)
}

func (m merger) replaceList(old *yamledit.Node, items []*yamledit.Node, keys []string) (*yamledit.Node, error) {
	fresh, err := yamledit.MapItems(yamledit.WithItems(nil, items), func(_ int, item *yamledit.Node) (*yamledit.Node, error) {
		if directive(item) == "delete" {
			return nil, m.Errorf(old, "a patch replaces the whole of %s, so it cannot delete one item; use a jsonPatch", strings.Join(keys, "."))
		}
		return m.merge(nil, item, keys)
	})
	if err != nil {
		return nil, err
	}
	return yamledit.Assign(old, fresh), nil
}
