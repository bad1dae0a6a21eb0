package compare

import (
	"cmp"
	"slices"

	"github.com/helm-stamp/helm-stamp/diffcompat"
	"github.com/helm-stamp/helm-stamp/diffcompat/internal/resource"
)

// pair is an object before and after. One side is nil if it is added or removed.
type pair struct {
	deployed, next *resource.Resource
	equal          bool
}

// subject is the side that names the pair in a report.
func (p pair) subject() *resource.Resource { return cmp.Or(p.deployed, p.next) }

// match pairs objects by key. Several may share one, as hooks do, so the most
// alike are paired first and none is lost.
func (o Options) match(deployed, next []*resource.Resource) (matched, removed, added []pair) {
	waiting := map[diffcompat.Key][]*resource.Resource{}
	for _, r := range deployed {
		waiting[o.key(r)] = append(waiting[o.key(r)], r)
	}
	taken := map[*resource.Resource]bool{}
	for round, alike := range []func(a, b *resource.Resource) bool{
		func(a, b *resource.Resource) bool { return o.equal(pair{deployed: a, next: b}) },
		func(a, b *resource.Resource) bool { return a.Hook == b.Hook && a.Object.Name() == b.Object.Name() },
		func(a, b *resource.Resource) bool { return (a.Hook == "") == (b.Hook == "") },
		func(_, _ *resource.Resource) bool { return true },
	} {
		for _, r := range next {
			candidates := waiting[o.key(r)]
			i := slices.IndexFunc(candidates, func(d *resource.Resource) bool { return !taken[r] && !taken[d] && alike(d, r) })
			if i >= 0 {
				matched = append(matched, pair{deployed: candidates[i], next: r, equal: round == 0})
				taken[candidates[i]], taken[r] = true, true
			}
		}
	}
	for _, r := range deployed {
		if !taken[r] {
			removed = append(removed, pair{deployed: r})
		}
	}
	for _, r := range next {
		if !taken[r] {
			added = append(added, pair{next: r})
		}
	}
	return matched, removed, added
}

// findRenames pairs each removed object with the added one most like it, and
// returns those that are left.
func (o Options) findRenames(removed, added []pair) (renamed, stillRemoved, stillAdded []pair, err error) {
	if o.FindRenames <= 0 {
		return nil, removed, added, nil
	}
	for _, gone := range removed {
		// helm-diff's flag has single precision, which decides a tie such as 0.4.
		best, bestShare := -1, float32(o.FindRenames)
		for i, arrived := range added {
			if !mayBeRenamed(gone.deployed, arrived.next) {
				continue
			}
			v, err := o.show(pair{deployed: gone.deployed, next: arrived.next})
			if err != nil {
				return nil, nil, nil, err
			}
			if share := float32(v.lines.edits()) / float32(len(v.lines)); share < bestShare {
				best, bestShare = i, share
			}
		}
		if best < 0 {
			stillRemoved = append(stillRemoved, gone)
			continue
		}
		renamed = append(renamed, pair{deployed: gone.deployed, next: added[best].next})
		added = slices.Delete(added, best, best+1)
	}
	return renamed, stillRemoved, added, nil
}

func mayBeRenamed(a, b *resource.Resource) bool {
	const maxGrowth = 10
	return a.Kind == b.Kind && max(len(a.Text), len(b.Text)) <= maxGrowth*min(len(a.Text), len(b.Text))
}
