package yamledit

import (
	"errors"
	"slices"
)

// ErrLayout means that an edit cannot be expressed as a change to the text.
var ErrLayout = errors.New("the edit cannot be made without rewriting the document")

// Rewrite returns the document's text, changed so that it reads as root, which
// is d.Root after some edits. All else keeps its bytes, with two exceptions: an
// alias whose anchor was edited is replaced by the value that it had, and an
// entry whose layout cannot take its edit is written anew.
//
// The result is always read back, and returned only if it means root.
func (d *Doc) Rewrite(root *Node) ([]byte, error) {
	r := rewrite{doc: d}
	return r.run(root)
}

// RewriteShared is [Doc.Rewrite] as a text editor would do it: an edited value
// keeps its anchor, so its aliases change with it.
func (d *Doc) RewriteShared(root *Node) ([]byte, error) {
	if !d.hasAliases {
		return d.Rewrite(root)
	}
	root = successors{}.follow(d.Root, root)
	if _, err := validate(root); err != nil {
		return nil, err
	}
	r := rewrite{doc: d, keepAnchors: true}
	return r.run(root)
}

// searchBudget is how many bytes may be spliced on trial, to find the entries
// to write anew. Past it, the search settles for a larger entry.
const searchBudget = 16 << 20

// rewrite is the search for a text that reads back as the edited document.
type rewrite struct {
	doc         *Doc
	keepAnchors bool
	anew        map[*Node]bool // the old values whose entries are written anew
	spent       int
}

func (r *rewrite) run(root *Node) ([]byte, error) {
	if root == r.doc.Root {
		return r.doc.text, nil
	}
	text, ok := r.splice(root)
	if ok {
		return text, nil
	}
	if err := CheckSize(text); err != nil {
		return nil, err
	}
	r.anew = map[*Node]bool{}
	r.narrow(r.doc.Root, root, func(n *Node) *Node { return n })
	if text, ok := r.splice(root); ok {
		return text, nil
	}
	return nil, ErrLayout
}

// splice reports whether the text that it returns reads back as root.
func (r *rewrite) splice(root *Node) (text []byte, ok bool) {
	for _, cautious := range [...]bool{false, true} {
		w := newWriter(r, cautious)
		w.root(r.doc.Root, root)
		text = w.out
		r.spent += len(text)
		if r.doc.readsBack(text, root) {
			return text, true
		}
	}
	return text, false
}

// narrow tries the edit of each entry of old by itself, and marks the smallest
// entries that must be written anew. rootWith returns the document with one
// change: its argument in the place of old.
func (r *rewrite) narrow(old, edited *Node, rootWith func(*Node) *Node) {
	if old == nil || old.Kind != edited.Kind {
		return
	}
	for _, s := range align(old, edited) {
		if !s.kept() || s.old.value() == s.edited.value() || r.spent > searchBudget {
			continue
		}
		oldValue, newValue := s.old.value(), s.edited.value()
		rootWithValue := func(value *Node) *Node {
			content := slices.Clone(old.Content)
			content[slices.Index(content, oldValue)] = value
			return rootWith(withContent(old, old.Kind, content))
		}
		trial := rootWithValue(newValue)
		if r.works(trial) {
			continue
		}
		r.narrow(oldValue, newValue, rootWithValue)
		if !r.works(trial) {
			r.anew[oldValue] = true
		}
	}
}

func (r *rewrite) works(root *Node) bool {
	if r.keepAnchors {
		root = successors{}.follow(r.doc.Root, root)
	}
	_, ok := r.splice(root)
	return ok
}
