package manifest

import (
	"bytes"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

const (
	// pieceSize is about how much of a List is parsed at once.
	pieceSize = 32 << 10
	// largeList is the size from which a List is cut into pieces.
	largeList = 8 * pieceSize
)

// frame is what surrounds the items of a List that has been cut into pieces.
type frame struct {
	before, after []byte
	list          *Object // the List, without its items
	json          bool
	indent        int // of the dashes, in YAML
}

// CutLists replaces each large List with pieces that hold some of its items,
// so that the whole never has to be in memory as nodes. A piece is parsed and
// edited as any other document, and [Join] puts the List together again.
func CutLists(docs []Document) []Document {
	isLarge := func(d Document) bool { return len(d.Text) >= largeList && d.frame == nil }
	if !slices.ContainsFunc(docs, isLarge) {
		return docs
	}
	cut := make([]Document, 0, len(docs))
	for _, doc := range docs {
		if isLarge(doc) {
			cut = append(cut, doc.pieces(pieceSize)...)
		} else {
			cut = append(cut, doc)
		}
	}
	return cut
}

// pieces returns d itself unless it is a List that can be cut safely.
func (d Document) pieces(size int) []Document {
	whole := []Document{d}
	f, texts := cutItems(d.Text, size)
	if len(texts) < 2 {
		return whole
	}
	pieces := make([]Document, len(texts))
	line := d.Line + bytes.Count(f.before, newline)
	for i, text := range texts {
		pieces[i] = Document{Text: slices.Clip(text), Source: d.Source, Line: line, frame: f}
		line += bytes.Count(text, newline)
	}
	f.list = d.parseFrame(f, line-pieces[0].Line)
	if f.list == nil {
		return whole
	}
	if f.json || allParse(pieces) {
		return pieces
	}
	// The whole has the right answer, even if that is an error. But to a List
	// that is too large for it, a fault in a piece is the better message.
	if yamledit.CheckSize(d.Text) == nil || MayHaveAnchor(d.Text) {
		return whole
	}
	return pieces
}

// allParse shows that no cut is inside a quoted string, or between an alias and its anchor.
func allParse(pieces []Document) bool {
	err := Each(pieces, func(i int) error {
		if !bytes.ContainsAny(pieces[i].Text, `"'[{*`) {
			return nil
		}
		_, err := yamledit.Parse(pieces[i].Text)
		return err
	})
	return err == nil
}

// parseFrame returns the List, or nil if the text that f surrounds is not its
// items. A stand-in takes their place, and their lines.
func (d Document) parseFrame(f *frame, lines int) *Object {
	standIn := []byte("stand-in")
	if !f.json {
		standIn = slices.Concat(bytes.Repeat([]byte(" "), f.indent), []byte("- "), standIn)
	}
	doc, err := yamledit.Parse(slices.Concat(f.before, standIn, bytes.Repeat(newline, lines), f.after))
	if err != nil || doc.HasAliases() {
		return nil
	}
	items := yamledit.Items(yamledit.Get(doc.Root, "items"))
	firstLine := 1 + bytes.Count(f.before, newline)
	if len(items) != 1 || items[0].Value != "stand-in" || items[0].Line != firstLine {
		return nil
	}
	list := d.newObject(doc.Root, nil)
	if list.Kind == "" {
		return nil
	}
	return list
}

// between is the text between two pieces.
func (f *frame) between() []byte {
	if f.json {
		return []byte(",")
	}
	return nil
}

func (d Document) parsePiece() (*Parsed, error) {
	text := d.Text
	if d.frame.json && len(text) > 0 {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	doc, err := yamledit.Parse(text)
	if err != nil {
		return nil, d.locate(d.frame.list.String(), err)
	}
	p := &Parsed{Document: d, yaml: doc}
	return p, p.collectItems(doc.Root, d.frame.list)
}

// rewritePiece returns the text for items, in a form that fits between any two other pieces.
func (p *Parsed) rewritePiece(items *yamledit.Node) ([]byte, error) {
	text, err := p.yaml.Rewrite(items)
	if err != nil {
		return nil, err
	}
	if p.frame.json {
		text, opens := bytes.CutPrefix(text, []byte("["))
		text, closes := bytes.CutSuffix(text, []byte("]"))
		if !opens || !closes {
			return nil, yamledit.ErrLayout
		}
		return text, nil
	}
	if indentOf(text[headerLength(text):]) != p.frame.indent {
		return nil, yamledit.ErrLayout
	}
	// A block scalar that ends the piece before would take in what a deleted first item leaves.
	for text[indentOf(text)] == '\n' || indentOf(text) > p.frame.indent {
		_, text, _ = bytes.Cut(text, newline)
	}
	return text, nil
}
