package compare

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/resource"
)

const (
	// maxTrials is how many pairs of one kind are all tried. Past it, each
	// removed object is tried only with the shortlist that is most like it.
	maxTrials = 1024
	shortlist = 3
	// maxHolders is how many of the objects that hold a line get credit for it.
	maxHolders = 16
)

// findRenames pairs each removed object with the added one most like it, and
// returns those that are left.
func (c *comparison) findRenames(removed, added []pair) (renamed, stillRemoved, stillAdded []pair, err error) {
	if c.FindRenames <= 0 {
		return nil, removed, added, nil
	}
	arrivals := newArrivals(removed, added)
	for _, gone := range removed {
		best, index, err := c.closest(gone.Deployed, added, arrivals.candidates(gone.Deployed))
		if err != nil {
			return nil, nil, nil, err
		}
		if best.Next == nil {
			stillRemoved = append(stillRemoved, gone)
			continue
		}
		renamed = append(renamed, best)
		arrivals.taken[index] = true
	}
	for i, p := range added {
		if !arrivals.taken[i] {
			stillAdded = append(stillAdded, p)
		}
	}
	return renamed, stillRemoved, stillAdded, c.hide(renamed)
}

// closest returns gone paired with the best of candidates, or an empty pair if none is close enough.
func (c *comparison) closest(gone *resource.Resource, added []pair, candidates []int) (best pair, index int, err error) {
	// helm-diff's flag has single precision, which decides a tie such as 0.4.
	bestShare := float32(c.FindRenames)
	for _, i := range candidates {
		if !areSimilarInSize(gone, added[i].Next) {
			continue
		}
		p, err := c.comparer.Compare(gone, added[i].Next)
		if err != nil {
			return pair{}, 0, err
		}
		v, err := c.show(p)
		if err != nil {
			return pair{}, 0, err
		}
		share := float32(v.lines.Edits()) / float32(len(v.lines))
		if share < bestShare {
			best, index, bestShare = p, i, share
		}
	}
	return best, index, nil
}

func areSimilarInSize(a, b *resource.Resource) bool {
	const maxGrowth = 10
	return max(len(a.Text), len(b.Text)) <= maxGrowth*min(len(a.Text), len(b.Text))
}

// arrivals indexes the added objects, each by its place in their list.
type arrivals struct {
	taken         []bool
	byKind        map[string][]int
	removedOfKind map[string]int
	byLine        map[lineOfKind][]int
}

type lineOfKind struct{ kind, text string }

func newArrivals(removed, added []pair) *arrivals {
	a := &arrivals{
		taken:         make([]bool, len(added)),
		byKind:        map[string][]int{},
		removedOfKind: map[string]int{},
		byLine:        map[lineOfKind][]int{},
	}
	for _, p := range removed {
		a.removedOfKind[p.Deployed.Kind]++
	}
	for i, p := range added {
		a.byKind[p.Next.Kind] = append(a.byKind[p.Next.Kind], i)
	}
	for i, p := range added {
		if a.areTooMany(p.Next.Kind) {
			for _, line := range distinctLines(p.Next) {
				a.byLine[line] = append(a.byLine[line], i)
			}
		}
	}
	return a
}

func (a *arrivals) areTooMany(kind string) bool {
	return a.removedOfKind[kind]*len(a.byKind[kind]) > maxTrials
}

// candidates returns the free objects that gone may have become, in order.
func (a *arrivals) candidates(gone *resource.Resource) []int {
	if !a.areTooMany(gone.Kind) {
		return a.firstFree(a.byKind[gone.Kind], maxTrials)
	}
	// The rarer a line, the more it says.
	scores := map[int]float64{}
	for _, line := range distinctLines(gone) {
		holders := a.byLine[line]
		for _, i := range a.firstFree(holders, maxHolders) {
			scores[i] += 1 / float64(len(holders)*len(holders))
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(i, j int) int {
		return cmp.Or(cmp.Compare(scores[j], scores[i]), i-j)
	})
	best = best[:min(len(best), shortlist)]
	slices.Sort(best)
	return best
}

func (a *arrivals) firstFree(indexes []int, limit int) []int {
	var free []int
	for _, i := range indexes {
		if len(free) == limit {
			break
		}
		if !a.taken[i] {
			free = append(free, i)
		}
	}
	return free
}

func distinctLines(r *resource.Resource) []lineOfKind {
	var lines []lineOfKind
	seen := map[string]bool{}
	for line := range bytes.Lines(r.Text) {
		text := string(bytes.Trim(line, " \n"))
		if !seen[text] {
			seen[text] = true
			lines = append(lines, lineOfKind{kind: r.Kind, text: text})
		}
	}
	return lines
}
