package compare

import (
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// layout writes an edited object as text.
type layout func(*node) (string, error)

// layoutOf writes what is unchanged in r with the bytes that it has there.
func layoutOf(r *resource.Resource) layout {
	if r.InList() {
		return func(n *node) (string, error) { return marshal(n, sortNone) }
	}
	return func(n *node) (string, error) {
		doc, err := resource.Rewrite(r.Doc, n)
		return strings.TrimSpace(string(doc.Text)), err
	}
}

// diffWith writes both sides in one layout. A nil side has no text.
func diffWith(before, after *node, write layout) (diff, error) {
	a, b, err := both(before, after, func(n *node) (string, error) {
		if n == nil {
			return "", nil
		}
		return write(n)
	})
	return diffText(a, b), err
}

// diffInLayout shows a changed object in the layout of next, so that only values
// differ. The text that was deployed, which helm-diff shows, wins a tie unless
// mayQuote is false.
func diffInLayout(p pair, deployed *node, v view, mayQuote bool) (diff, error) {
	write := layoutOf(p.next)
	relaid := yamledit.Assign(v.after, v.before)
	before, after, err := both(relaid, v.after, write)
	if err != nil {
		return nil, err
	}
	best := diffText(before, after)
	if mayQuote {
		stored, err := layoutOf(p.deployed)(deployed)
		if err != nil {
			return nil, err
		}
		if stored != before && fewestEdits(stored, after) <= best.edits() {
			if d := diffText(stored, after); d.edits() > 0 && d.edits() <= best.edits() {
				best = d
			}
		}
	}
	unfolded, err := diffUnfolded(relaid, v.after, write)
	if unfolded.isClearerThan(best) {
		best = unfolded
	}
	return best, err
}

// isClearerThan prefers fewer changed lines, or far shorter ones.
func (d diff) isClearerThan(other diff) bool {
	const farShorter = 4
	size, otherSize := d.editedBytes(), other.editedBytes()
	return d.edits() > 0 && (size < otherSize && d.edits() < other.edits() || farShorter*size < otherSize)
}
