package manifest

import (
	"bytes"
	"slices"
)

// ParseHead parses d only to the end of its metadata, and returns the rest as
// text that nothing in the head can affect. That is most of a large object. The
// head is nil if the rest is shorter than least, or if the cut is not plainly safe.
func (d Document) ParseHead(least int) (head *Parsed, rest []byte) {
	const key = "\nmetadata:\n"
	end := bytes.Index(d.Text, []byte(key))
	if end < 0 {
		return nil, nil
	}
	end += len(key)
	for line := range bytes.Lines(d.Text[end:]) {
		if isLetter(line[0]) {
			break
		}
		end += len(line)
	}
	d.Text, rest = d.Text[:end:end], d.Text[end:]
	if len(rest) < least || MayHaveAnchor(d.Text) || mayRedefineHead(rest) {
		return nil, nil
	}
	head, err := d.Parse()
	if err != nil || len(head.Objects) != 1 || head.Objects[0].List != nil {
		return nil, nil
	}
	return head, rest
}

// mayRedefineHead looks for a top-level key that says what the object is, however it is written.
func mayRedefineHead(rest []byte) bool {
	for line := range bytes.Lines(rest) {
		if c := line[0]; c == ' ' || c == '\n' || c == '#' || bytes.HasPrefix(line, []byte("- ")) {
			continue
		}
		if !isLetter(line[0]) || slices.ContainsFunc([]string{"apiVersion", "items", "kind", "metadata"},
			func(key string) bool { return bytes.HasPrefix(line, []byte(key)) }) {
			return true
		}
	}
	return slices.ContainsFunc([]string{"\u0085", "\u2028", "\u2029"}, // YAML 1.1 ends a line at these too
		func(lineBreak string) bool { return bytes.Contains(rest, []byte(lineBreak)) })
}

// MayHaveAnchor tells an anchor from the & in a URL by what comes before it.
func MayHaveAnchor(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '&')
		if i < 0 {
			return false
		}
		if i == 0 || !isLetter(text[i-1]) && (text[i-1] < '0' || text[i-1] > '9') {
			return true
		}
		text = text[i+1:]
	}
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
