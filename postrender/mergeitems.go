package postrender

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/mergekey"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// tieBreakers are the further fields that tell apart items with the same merge key.
var tieBreakers = map[string][]string{
	"port": {"protocol", "name"}, "containerPort": {"protocol", "name"}, "topologyKey": {"whenUnsatisfiable"},
}

// targets returns the indexes of the items that item, one of patch, names.
func (m merger) targets(list, item *yamledit.Node, patch []*yamledit.Node, key string, keys []string) ([]int, error) {
	if field(item, key) == "" {
		return nil, m.Errorf(list, "the patch has an item in %s without the %s that identifies it", strings.Join(keys, "."), strings.Replace(key, mergekey.ScalarSet, "text", 1))
	}
	items := yamledit.Items(list)
	found, siblings := alike(items, item, key), alike(patch, item, key)
	for _, more := range tieBreakers[key] {
		decides := (len(found) > 1 || len(siblings) > 1) && field(item, more) != ""
		// Another protocol is another port. Only a patch that names the port may leave it out.
		if more == "protocol" && len(found) == 1 {
			decides = decides || yamledit.Get(item, more) != nil || field(item, "name") != "" && field(item, "name") != field(items[found[0]], "name")
		}
		if decides {
			found = slices.DeleteFunc(found, func(i int) bool { return field(items[i], more) != field(item, more) })
			siblings = slices.DeleteFunc(siblings, func(i int) bool { return field(patch[i], more) != field(item, more) })
		}
	}
	if more := tieBreakers[key]; len(found) > 1 && more != nil {
		return nil, m.Errorf(list, "several items in %s have that %s; give the patch's item a %s", strings.Join(keys, "."), key, more[len(more)-1])
	}
	return found, nil
}

// alike returns the indexes of the items that have the same key as item.
func alike(items []*yamledit.Node, item *yamledit.Node, key string) (found []int) {
	for i := range items {
		if field(items[i], key) == field(item, key) {
			found = append(found, i)
		}
	}
	return found
}

func field(item *yamledit.Node, key string) string {
	switch key {
	case mergekey.ScalarSet:
		return yamledit.Text(item)
	case "protocol":
		return cmp.Or(yamledit.Text(yamledit.Get(item, key)), "TCP")
	}
	return yamledit.Text(yamledit.Get(item, key))
}
