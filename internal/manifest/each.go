package manifest

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Each calls do with the index of each document, on all cores. Its error is
// that of the earliest document that fails, so a run can be repeated.
func Each(docs []Document, do func(i int) error) error {
	order := largeFirst(docs)
	errs := make([]error, len(docs))
	var next, failed atomic.Int64
	failed.Store(int64(len(docs)))
	work := func() {
		for turn := next.Add(1) - 1; turn < int64(len(order)); turn = next.Add(1) - 1 {
			if i := order[turn]; int64(i) < failed.Load() {
				if errs[i] = do(i); errs[i] != nil {
					failed.Store(int64(i))
				}
			}
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(docs)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return cmp.Or(errs...)
}

// largeFirst orders the work so that no core is left alone with a large document at the end.
func largeFirst(docs []Document) []int {
	order := make([]int, len(docs))
	for i := range order {
		order[i] = i
	}
	const unit = 16 << 10
	slices.SortStableFunc(order, func(a, b int) int { return len(docs[b].Text)/unit - len(docs[a].Text)/unit })
	return order
}
