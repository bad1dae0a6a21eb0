package yamledit

import "go.yaml.in/yaml/v3"

const (
	maxDepth = 1000
	// maxExpansion bounds what aliases add to a document. Each node counts
	// nodeCost bytes besides its text.
	maxExpansion = 256 << 20
	nodeCost     = 128
)

// extent is the size and height of a node with its aliases expanded.
type extent struct{ size, height int }

type limiter struct {
	anchors  map[*Node]extent
	expanded int
}

// checkLimits makes it safe for all other code to recurse and follow aliases.
func checkLimits(root *Node) error {
	_, err := new(limiter).measure(root, 0)
	return err
}

func (l *limiter) measure(n *Node, depth int) (extent, error) {
	if depth > maxDepth {
		return extent{}, tooDeep(n)
	}
	if n.Kind == yaml.AliasNode {
		return l.expand(n, depth)
	}
	if n.Anchor != "" {
		if l.anchors == nil {
			l.anchors = map[*Node]extent{}
		}
		l.anchors[n] = extent{}
	}
	total := extent{size: nodeCost + len(n.Value)}
	for _, child := range n.Content {
		e, err := l.measure(child, depth+1)
		if err != nil {
			return e, err
		}
		total.size += e.size
		total.height = max(total.height, e.height+1)
	}
	if n.Anchor != "" {
		l.anchors[n] = total
	}
	return total, nil
}

func (l *limiter) expand(alias *Node, depth int) (extent, error) {
	e, seen := l.anchors[alias.Alias]
	if !seen { // the anchor is in an earlier document
		var err error
		if e, err = l.measure(alias.Alias, depth); err != nil {
			return e, err
		}
	}
	l.expanded += e.size
	switch {
	case e.size == 0:
		return e, Errorf(alias, "an alias refers to a value that contains it")
	case depth+e.height > maxDepth:
		return e, tooDeep(alias)
	case l.expanded > maxExpansion:
		return e, Errorf(alias, "aliases expand past the limit of %d MiB", maxExpansion>>20)
	}
	return e, nil
}

func tooDeep(n *Node) error {
	return Errorf(n, "nested deeper than the limit of %d levels", maxDepth)
}
