package compare

import (
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/report"
	"github.com/helm-stamp/helm-stamp/internal/linediff"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// layout writes an edited object as text.
type layout func(*node) (string, error)

// layoutOf writes what is unchanged in r with the bytes that it has there.
func layoutOf(r *resource.Resource) layout {
	if r.InList() {
		return valuesOf(r, report.SortNone)
	}
	return func(n *node) (string, error) {
		doc, err := resource.Rewrite(r.Doc, n)
		return strings.TrimSpace(string(doc.Text)), err
	}
}

// valuesOf writes an object from its values alone, so that no comment and no overridden key gets through.
func valuesOf(r *resource.Resource, sortFrom int) layout {
	header := ""
	if r.Source != "" && !r.InList() {
		header = manifest.SourcePrefix + r.Source + "\n"
	}
	return func(n *node) (string, error) {
		text, err := report.Marshal(n, sortFrom)
		return header + text, err
	}
}

func normalized(n *node) (string, error) { return report.Marshal(n, report.SortAll) }

// both writes two sides. A nil side has no text.
func (write layout) both(before, after *node) (beforeText, afterText string, err error) {
	if before != nil {
		beforeText, err = write(before)
	}
	if after != nil && err == nil {
		afterText, err = write(after)
	}
	return beforeText, afterText, err
}

// diffWith writes both sides in one layout.
func diffWith(before, after *node, write layout) (linediff.Diff, error) {
	beforeText, afterText, err := write.both(before, after)
	return linediff.Texts(beforeText, afterText), err
}

// diffInLayout shows a changed object in one layout, so that only values
// differ. The text that was deployed, which helm-diff shows, wins a tie.
func diffInLayout(v view, write layout, deployedText string) (linediff.Diff, error) {
	relaid := yamledit.Assign(v.after, v.before)
	before, after, err := write.both(relaid, v.after)
	if err != nil {
		return nil, err
	}
	best := linediff.Texts(before, after)
	mayTie := deployedText != "" && deployedText != before && linediff.FewestEdits(deployedText, after) <= best.Edits()
	if mayTie {
		asDeployed := linediff.Texts(deployedText, after)
		if asDeployed.Edits() > 0 && asDeployed.Edits() <= best.Edits() {
			best = asDeployed
		}
	}
	unfolded, err := diffUnfolded(relaid, v.after, write)
	if isClearer(unfolded, best) {
		best = unfolded
	}
	return best, err
}

// isClearer prefers fewer changed lines, or far shorter ones.
func isClearer(d, other linediff.Diff) bool {
	const farShorter = 4
	if d.Edits() == 0 {
		return false
	}
	size, otherSize := d.EditedBytes(), other.EditedBytes()
	return size < otherSize && d.Edits() < other.Edits() || farShorter*size < otherSize
}
