package yamledit

import "go.yaml.in/yaml/v3"

// The parser's kinds of node.
const (
	scalarNode = yaml.ScalarNode
	listNode   = yaml.SequenceNode
	mapNode    = yaml.MappingNode
	aliasNode  = yaml.AliasNode
)

// The parser's styles.
const (
	doubleQuoted = yaml.DoubleQuotedStyle
	singleQuoted = yaml.SingleQuotedStyle
	quotedStyles = doubleQuoted | singleQuoted
	blockStyles  = yaml.LiteralStyle | yaml.FoldedStyle
	tagged       = yaml.TaggedStyle
	// inheritsStyle is the style of a string that is quoted as the value that it replaces.
	inheritsStyle = tagged
)

// IsBlock reports whether n was written as a | or > scalar.
func IsBlock(n *Node) bool { return Resolve(n).Style&blockStyles != 0 }

func isFlow(n *Node) bool { return n.Style&yaml.FlowStyle != 0 }

// hasEntries reports whether n is a collection that is not empty.
func hasEntries(n *Node) bool { return len(Resolve(n).Content) > 0 }

// isEmpty reports whether n is a null that takes up no text.
func isEmpty(n *Node) bool {
	return n.Kind == scalarNode && n.Value == "" && n.Style == 0 && n.Anchor == ""
}
