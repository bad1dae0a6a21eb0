package postrender

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// merger applies a strategic merge patch to one object. kyaml's own merge
// loses one of two ports that share a number, and loads all of OpenAPI.
type merger struct {
	*object
	// known lists the parts of the object whose lists merge as Kubernetes' own do.
	known []string
}

// scalarSet stands for the merge key of a list of strings.
const scalarSet = "-"

// mergeKeys gives the field that identifies an item, by the list's key and that of its parent.
var mergeKeys = map[string]string{
	"metadata.finalizers": scalarSet, "metadata.ownerReferences": "uid",
	"spec.containers": "name", "spec.initContainers": "name", "spec.ephemeralContainers": "name",
	"spec.volumes": "name", "spec.imagePullSecrets": "name", "spec.resourceClaims": "name", "spec.schedulingGates": "name",
	"spec.evictionResponders": "name", "scheduling.resourceClaims": "name",
	"spec.hostAliases": "ip", "spec.topologySpreadConstraints": "topologyKey",
	"containers.env": "name", "containers.ports": "containerPort", "containers.volumeMounts": "mountPath", "containers.volumeDevices": "devicePath",
	"spec.ports": "port", "spec.matchConditions": "name", "spec.variables": "name",
	".secrets": "name", ".webhooks": "name", "webhooks.matchConditions": "name",
}

// tieBreakers are the further fields that tell apart items with the same merge key.
var tieBreakers = map[string][]string{
	"port": {"protocol", "name"}, "containerPort": {"protocol", "name"}, "topologyKey": {"whenUnsatisfiable"},
}

func newMerger(o *object) merger {
	m := merger{o, []string{"metadata."}}
	if group := o.Group(); !strings.Contains(group, ".") || group == "admissionregistration.k8s.io" || group == "resource.k8s.io" {
		m.known = []string{""}
	}
	for _, path := range o.podPaths() {
		m.known = append(m.known, path.String()+".")
	}
	return m
}

// mergeKey returns "" for a list that a patch replaces whole. keys lead to the list.
func (m merger) mergeKey(keys []string) string {
	path := strings.Join(keys, ".")
	if !slices.ContainsFunc(m.known, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
		return ""
	}
	parent := ""
	if len(keys) > 1 {
		parent = keys[len(keys)-2]
	}
	if strings.HasSuffix(parent, "Containers") {
		parent = "containers"
	}
	return mergeKeys[parent+"."+keys[len(keys)-1]]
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
			out = yamledit.With(out, e.Name, value)
		}
	}
	return out, nil
}

// mergeList leaves old items in their order. As in Kubernetes, a new item goes
// after the one before it in the patch, or else first.
func (m merger) mergeList(old, patch *yamledit.Node, keys []string) (*yamledit.Node, error) {
	items := slices.DeleteFunc(slices.Clone(yamledit.Items(patch)), func(item *yamledit.Node) bool {
		return directive(item) == "replace" && len(yamledit.Entries(item)) == 1
	})
	key := m.mergeKey(keys)
	if key == "" || len(items) < len(yamledit.Items(patch)) {
		return m.replaceList(old, items, keys)
	}
	list, next := yamledit.WithItems(old, yamledit.Items(old)), 0
	for _, item := range items {
		targets, err := m.targets(list, item, key, keys)
		if err != nil {
			return nil, err
		}
		deleting := directive(item) == "delete"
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

// targets returns the indexes of the items that a patch item names.
func (m merger) targets(list, item *yamledit.Node, key string, keys []string) ([]int, error) {
	field := func(n *yamledit.Node, key string) string {
		switch key {
		case scalarSet:
			return yamledit.Text(n)
		case "protocol":
			return cmp.Or(yamledit.Text(yamledit.Get(n, key)), "TCP")
		}
		return yamledit.Text(yamledit.Get(n, key))
	}
	if field(item, key) == "" {
		return nil, m.Errorf(list, "the patch has an item in %s without the %s that identifies it", strings.Join(keys, "."), strings.Replace(key, scalarSet, "text", 1))
	}
	items := yamledit.Items(list)
	var found []int
	for i := range items {
		if field(items[i], key) == field(item, key) {
			found = append(found, i)
		}
	}
	for _, more := range tieBreakers[key] {
		// Another protocol is another port, but another name only renames it.
		if len(found) > 1 && field(item, more) != "" || more == "protocol" && yamledit.Get(item, more) != nil {
			found = slices.DeleteFunc(found, func(i int) bool { return field(items[i], more) != field(item, more) })
		}
	}
	if more := tieBreakers[key]; len(found) > 1 && more != nil {
		return nil, m.Errorf(list, "several items in %s have that %s; give the patch's item a %s", strings.Join(keys, "."), key, more[len(more)-1])
	}
	return found, nil
}
