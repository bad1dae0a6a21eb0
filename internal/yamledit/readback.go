package yamledit

import (
	"bytes"
	"slices"
)

// readsBack reports whether text, which is d's text after a splice, means root.
func (d *Doc) readsBack(text []byte, root *Node) bool {
	if part, want, ok := d.changedPart(text, root); ok && means(part, want) {
		return true
	}
	return means(text, root)
}

func means(text []byte, want *Node) bool {
	doc, err := Parse(text)
	return err == nil && Equal(doc.Root, want)
}

// changedPart cuts out of text the top-level entries that differ from d's, and
// returns them with what they must mean. Checking these is as good as checking
// the whole, and keeps a stamp from costing a second parse of a large object.
func (d *Doc) changedPart(text []byte, root *Node) (part []byte, want *Node, ok bool) {
	if d.hasAliases || !IsPlainMap(d.Root) || root.Kind != mapNode {
		return nil, nil, false
	}
	old, edited := d.Root.Content, root.Content
	leading, trailing := sharedEntries(old, edited)
	// The part starts with an unchanged entry, since new text may directly follow that.
	if leading == 0 {
		return nil, nil, false
	}
	leading -= 2

	original := source{text: d.text}
	start, end := original.start(old[leading]), len(d.text)
	if trailing > 0 {
		end = original.start(old[len(old)-trailing])
	}
	if !original.startsLine(start) || trailing > 0 && !original.startsLine(end) {
		return nil, nil, false
	}
	part, samePrefix := bytes.CutPrefix(text, d.text[:start])
	part, sameSuffix := bytes.CutSuffix(part, d.text[end:])
	firstLine := d.text[start:original.nextLine(start)]
	if !samePrefix || !sameSuffix || !bytes.HasPrefix(part, firstLine) {
		return nil, nil, false
	}

	content := edited[leading : len(edited)-trailing]
	if trailing > 0 {
		// A stand-in for the next entry shows that it is still read as one.
		standIn := []*Node{old[len(old)-trailing], NewString("stand-in")}
		part = slices.Concat(part, Encode(newMap(standIn)))
		content = slices.Concat(content, standIn)
	}
	return part, newMap(content), true
}

// sharedEntries counts the nodes of the entries at the start and at the end of
// two maps that are the very same.
func sharedEntries(a, b []*Node) (leading, trailing int) {
	shorter := min(len(a), len(b))
	for leading < shorter && a[leading] == b[leading] {
		leading++
	}
	leading -= leading % 2
	for leading+trailing < shorter && a[len(a)-1-trailing] == b[len(b)-1-trailing] {
		trailing++
	}
	return leading, trailing - trailing%2
}

// IsPlainMap reports whether n is a map in block style, with no anchor or tag.
func IsPlainMap(n *Node) bool {
	return n != nil && n.Kind == mapNode && n.Style == 0 && n.Anchor == ""
}
