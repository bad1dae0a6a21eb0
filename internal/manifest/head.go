package manifest

import (
	"bytes"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// ParseHead parses d only as far as its apiVersion, kind and metadata go, and
// returns the rest as text that nothing in the head can affect. That is most of
// a large object. An edit of the head's metadata, followed by the rest, gives
// the same bytes as that edit of the whole; but the rest's syntax is not checked.
//
// The head is nil if the rest is shorter than least, or if the cut is not plainly safe.
func (d Document) ParseHead(least int) (head *Parsed, rest []byte) {
	if d.frame != nil || len(d.Text) < least {
		return nil, nil
	}
	end := headLength(d.Text)
	rest = d.Text[end:]
	if len(rest) == 0 || len(rest) < least || yamledit.HasUnicodeBreak(rest) {
		return nil, nil
	}
	d.Text = slices.Clip(d.Text[:end])
	head, err := d.Parse()
	if err != nil || !standsAlone(head) {
		return nil, nil
	}
	if restMayUseHead := hasAnchor(head.Root()) && bytes.IndexByte(rest, '*') >= 0; restMayUseHead {
		return nil, nil
	}
	return head, rest
}

// headLength returns where the last run of entries starts that plainly do not
// say what the object is. The parser confirms that an entry starts there.
func headLength(text []byte) int {
	end, offset := len(text), 0
	for line := range bytes.Lines(text) {
		switch {
		case continuesEntry(line):
		case bytes.HasPrefix(line, []byte("items")):
			return len(text) // a List's objects are all in its body
		case !isLetter(line[0]) || mayIdentify(line):
			end = len(text)
		default:
			end = min(end, offset)
		}
		offset += len(line)
	}
	return end
}

func continuesEntry(line []byte) bool {
	return line[0] == ' ' || line[0] == '\n' || line[0] == '#' || isItem(line)
}

func mayIdentify(line []byte) bool {
	return bytes.HasPrefix(line, []byte("apiVersion")) ||
		bytes.HasPrefix(line, []byte("kind")) ||
		bytes.HasPrefix(line, []byte("metadata"))
}

// standsAlone reports whether head is one object, which can be edited without a look at what follows.
func standsAlone(head *Parsed) bool {
	if len(head.Objects) != 1 || head.Objects[0].List != nil {
		return false
	}
	root := head.Root()
	startsLine := root.Column == 1
	// New metadata would be indented as the first map of the whole document is.
	hasMetadata := yamledit.IsPlainMap(yamledit.Get(root, "metadata"))
	return yamledit.IsPlainMap(root) && startsLine && hasMetadata
}

func hasAnchor(n *yamledit.Node) bool {
	return n.Anchor != "" || slices.ContainsFunc(n.Content, hasAnchor)
}

// MayHaveAnchor tells an anchor from the & in a URL by what comes before it.
func MayHaveAnchor(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '&')
		if i < 0 {
			return false
		}
		followsWord := i > 0 && (isLetter(text[i-1]) || isDigit(text[i-1]))
		if !followsWord {
			return true
		}
		text = text[i+1:]
	}
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
