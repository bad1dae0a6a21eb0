package postrender

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/mergekey"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// merger applies a strategic merge patch to one object. kyaml's own merge
// loses one of two ports that share a number.
type merger struct {
	*object
	podTemplates []string
}

func newMerger(o *object) merger {
	m := merger{object: o}
	for _, path := range o.podPaths() {
		m.podTemplates = append(m.podTemplates, path.String())
	}
	return m
}

func (m merger) merge(old, patch *yamledit.Node, keys []string) (*yamledit.Node, error) {
	switch t := yamledit.TypeOf(patch); {
	case t == yamledit.List:
		return m.mergeList(old, patch, keys)
	case t != yamledit.Map:
		return yamledit.Assign(old, patch), nil
	case directive(patch) == "replace" && old != nil:
		fresh, err := m.merge(nil, patch, keys)
		return yamledit.Assign(old, fresh), err
	}
	out := old
	if yamledit.TypeOf(old) != yamledit.Map {
		out = yamledit.WithEntries(nil, nil)
	}
	for _, e := range yamledit.Entries(patch) {
		switch {
		case e.Name == directiveKey:
		case yamledit.TypeOf(e.Value) == yamledit.Null || directive(e.Value) == "delete":
			out = yamledit.Without(out, e.Name)
		default:
			value, err := m.merge(yamledit.Get(out, e.Name), e.Value, append(slices.Clip(keys), e.Name))
			if err != nil {
				return nil, err
			}
			// A patch that only deletes must not create the parent of what is not there.
			if onlyDeletes := size(value) == 0 && size(e.Value) > 0; !onlyDeletes || size(yamledit.Get(out, e.Name)) > 0 {
				out = yamledit.With(out, e.Name, value)
			}
		}
	}
	return out, nil
}

func size(n *yamledit.Node) int { return len(yamledit.Entries(n)) + len(yamledit.Items(n)) }

// mergeList gives the patch's items the patch's order, as Kubernetes does, and
// moves as few as it can. A new item goes after the one before it, or else first.
func (m merger) mergeList(old, patch *yamledit.Node, keys []string) (*yamledit.Node, error) {
	items := slices.DeleteFunc(slices.Clone(yamledit.Items(patch)), func(item *yamledit.Node) bool {
		return directive(item) == "replace" && len(yamledit.Entries(item)) == 1
	})
	key := mergekey.Of(m.Group(), m.podTemplates, keys)
	if key == "" || len(items) < len(yamledit.Items(patch)) {
		return m.replaceList(old, items, keys)
	}
	list, next := yamledit.WithItems(old, yamledit.Items(old)), 0
	for _, item := range items {
		targets, err := m.targets(list, item, items, key, keys)
		if err != nil {
			return nil, err
		}
		deleting := directive(item) == "delete"
		if len(targets) == 1 && targets[0] < next-1 && !deleting {
			i, old := targets[0], yamledit.Items(list)
			list = yamledit.Inserted(yamledit.WithItems(list, slices.Concat(old[:i], old[i+1:])), next-1, old[i])
			targets[0] = next - 1
		}
		if len(targets) == 0 && !deleting {
			fresh, err := m.merge(nil, item, keys)
			if err != nil {
				return nil, err
			}
			list = yamledit.Inserted(list, next, fresh)
			next++
			continue
		}
		list, err = yamledit.MapItems(list, func(i int, existing *yamledit.Node) (*yamledit.Node, error) {
			switch {
			case !slices.Contains(targets, i):
				return existing, nil
			case deleting:
				return nil, nil
			}
			next = i + 1
			return m.merge(existing, item, keys)
		})
		if err != nil {
			return nil, err
		}
		if deleting {
			before, _ := slices.BinarySearch(targets, next)
			next -= before
		}
	}
	return list, nil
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
