package yamledit

import "slices"

const (
	maxDepth = 1000
	// maxExpansion bounds what aliases add to a document. Each node counts
	// nodeCost bytes besides its text.
	maxExpansion = 256 << 20
	nodeCost     = 128
)

// extent is the size and height of a node with its aliases expanded.
type extent struct{ size, height int }

type validator struct {
	anchors  map[*Node]extent // the size is 0 while the node is being measured
	expanded int
}

// validate makes it safe for all other code to recurse, and to follow aliases and merge keys.
func validate(root *Node) (hasAliases bool, err error) {
	var v validator
	_, err = v.measure(root, 0)
	return v.expanded > 0, err
}

func (v *validator) measure(n *Node, depth int) (extent, error) {
	if depth > maxDepth {
		return extent{}, tooDeep(n)
	}
	if n.Kind == aliasNode {
		return v.expand(n, depth)
	}
	v.record(n, extent{})
	total := extent{size: nodeCost + len(n.Value)}
	for i, child := range n.Content {
		e, err := v.measure(child, depth+1)
		if err != nil {
			return e, err
		}
		if n.Kind == mapNode && i%2 == 1 && isMerge(n.Content[i-1]) && !canMerge(child) {
			return e, Errorf(n.Content[i-1], "the merge key << takes a map, or a list of maps")
		}
		total.size += e.size
		total.height = max(total.height, e.height+1)
	}
	v.record(n, total)
	return total, nil
}

func (v *validator) record(n *Node, e extent) {
	if n.Anchor == "" {
		return
	}
	if v.anchors == nil {
		v.anchors = map[*Node]extent{}
	}
	v.anchors[n] = e
}

func (v *validator) expand(alias *Node, depth int) (extent, error) {
	e, seen := v.anchors[alias.Alias]
	if !seen { // the anchor is in an earlier document
		var err error
		e, err = v.measure(alias.Alias, depth)
		if err != nil {
			return e, err
		}
	}
	v.expanded += e.size
	switch {
	case e.size == 0:
		return e, Errorf(alias, "an alias refers to a value that contains it")
	case depth+e.height > maxDepth:
		return e, tooDeep(alias)
	case v.expanded > maxExpansion:
		return e, Errorf(alias, "aliases expand past the limit of %d MiB", maxExpansion>>20)
	}
	return e, nil
}

func canMerge(value *Node) bool {
	return !slices.ContainsFunc(mergedMaps(value), func(m *Node) bool { return TypeOf(m) != Map })
}

func tooDeep(n *Node) error {
	return Errorf(n, "nested deeper than the limit of %d levels", maxDepth)
}
