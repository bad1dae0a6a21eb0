package postrender

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/mergekey"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// The keys by which a merge patch gives orders, as kubectl writes them.
const (
	directiveKey     = "$patch"
	retainKeysKey    = "$retainKeys"
	orderPrefix      = "$setElementOrder/"
	deleteFromPrefix = "$deleteFromPrimitiveList/"
)

func directive(n *yamledit.Node) string { return yamledit.Text(yamledit.Get(n, directiveKey)) }

func isListDirective(key string) bool {
	return key == retainKeysKey || strings.HasPrefix(key, orderPrefix) || strings.HasPrefix(key, deleteFromPrefix)
}

func isDirective(key string) bool { return key == directiveKey || isListDirective(key) }

func validateDirectives(patch *yamledit.Node) error {
	var first error
	yamledit.Walk(patch, func(key string, n *yamledit.Node) *yamledit.Node {
		if first == nil {
			first = validateDirective(key, n)
		}
		return n
	})
	return first
}

func validateDirective(key string, n *yamledit.Node) error {
	switch {
	case key == directiveKey && !slices.Contains([]string{"delete", "replace", "merge"}, yamledit.Text(n)):
		return errors.New("$patch must be delete, replace or merge")
	case key+"/" == orderPrefix || key+"/" == deleteFromPrefix:
		return fmt.Errorf("%[1]s needs the name of a list, as in %[1]s/containers", key)
	case isListDirective(key) && yamledit.TypeOf(n) != yamledit.List:
		return fmt.Errorf("%s must be a list", key)
	}
	retained := yamledit.Get(n, retainKeysKey)
	if retained == nil {
		return nil
	}
	kept := setOf(yamledit.Items(retained), yamledit.Text)
	for _, entry := range yamledit.Entries(n) {
		if !isDirective(entry.Name) && yamledit.TypeOf(entry.Value) != yamledit.Null && !kept[entry.Name] {
			return fmt.Errorf("$retainKeys must list %q, which the patch sets", entry.Name)
		}
	}
	return nil
}

func setOf(items []*yamledit.Node, identity func(*yamledit.Node) string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[identity(item)] = true
	}
	return set
}

// applyRemovals follows the directives of patch that take something out of target.
func applyRemovals(target *yamledit.MapEditor, entry yamledit.Entry) {
	if entry.Name == retainKeysKey {
		kept := setOf(yamledit.Items(entry.Value), yamledit.Text)
		for _, old := range yamledit.Entries(target.Node()) {
			if !kept[old.Name] {
				target.Remove(old.Name)
			}
		}
	}
	key, deletes := strings.CutPrefix(entry.Name, deleteFromPrefix)
	if !deletes || yamledit.TypeOf(target.Get(key)) != yamledit.List {
		return
	}
	gone := setOf(yamledit.Items(entry.Value), valueOf)
	left := slices.DeleteFunc(slices.Clone(yamledit.Items(target.Get(key))), func(item *yamledit.Node) bool { return gone[valueOf(item)] })
	target.Set(key, yamledit.WithItems(target.Get(key), left))
}

func valueOf(n *yamledit.Node) string { return string(yamledit.JSON(n)) }

// inElementOrder sorts the items of list that order names. Each other item
// stays ahead of the named ones that it was ahead of in original.
func inElementOrder(list, original, order *yamledit.Node, mergeKey string) *yamledit.Node {
	identity := valueOf
	if mergeKey != "" && mergeKey != mergekey.ScalarSet {
		identity = func(item *yamledit.Node) string { return itemField(item, mergeKey) }
	}
	wanted, was := ranks(order, identity), ranks(original, identity)
	var named, others []*yamledit.Node
	for _, item := range yamledit.Items(list) {
		if _, isNamed := wanted[identity(item)]; isNamed {
			named = append(named, item)
		} else {
			others = append(others, item)
		}
	}
	slices.SortStableFunc(named, func(a, b *yamledit.Node) int { return wanted[identity(a)] - wanted[identity(b)] })
	var sorted []*yamledit.Node
	for _, item := range named {
		rank, existed := was[identity(item)]
		for existed && len(others) > 0 && was[identity(others[0])] < rank {
			sorted = append(sorted, others[0])
			others = others[1:]
		}
		sorted = append(sorted, item)
	}
	return yamledit.Assign(list, yamledit.WithItems(nil, append(sorted, others...)))
}

func ranks(list *yamledit.Node, identity func(*yamledit.Node) string) map[string]int {
	rank := map[string]int{}
	for i, item := range slices.Backward(yamledit.Items(list)) {
		rank[identity(item)] = i
	}
	return rank
}
