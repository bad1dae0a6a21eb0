package yamledit

// successors maps each anchored node that has been edited to its new value.
type successors map[*Node]*Node

// follow returns edited with each alias pointing to its anchor's new value.
// old is what the text has in the place of edited.
func (next successors) follow(old, edited *Node) *Node {
	if old.Kind == aliasNode && isSameAlias(old, edited) {
		if next[old.Alias] == nil {
			return old
		}
		alias := *old
		alias.Alias = next[old.Alias]
		return &alias
	}
	if old.Kind == edited.Kind && len(edited.Content) > 0 {
		edited = next.followEntries(old, edited)
	}
	if old.Anchor != "" && edited != old {
		next[old] = Resolve(edited)
	}
	return edited
}

func (next successors) followEntries(old, edited *Node) *Node {
	content := make([]*Node, 0, len(edited.Content))
	for _, s := range align(old, edited) {
		content = append(content, s.edited...)
		if s.kept() {
			content[len(content)-1] = next.follow(s.old.value(), s.edited.value())
		}
	}
	return withContent(edited, edited.Kind, content)
}

// isSameAlias reports whether n is the alias old, whatever it now points to.
func isSameAlias(old, n *Node) bool {
	return n.Kind == aliasNode && n.Value == old.Value && n.Line == old.Line && n.Column == old.Column
}
