package manifest

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/helm-stamp/helm-stamp/internal/task"
)

const (
	// maxInFlight is how much text is worked on at once. Its nodes take some
	// twenty times as much, so memory must not grow with the number of cores.
	maxInFlight = 8 << 20
	// maxGrowth is how much text edits may add to a stream.
	maxGrowth = 128 << 20
)

// ErrTooMuchAdded is the refusal of edits that would make a stream too large to hold.
var ErrTooMuchAdded = fmt.Errorf("the edits add more than the limit of %d MiB to the manifests", maxGrowth>>20)

// Each calls do with the index of each document, on all cores. do may replace
// that document. The error is that of the earliest document that fails, so a
// run can be repeated.
func Each(docs []Document, do func(i int) error) error {
	p := pass{docs: docs, do: do, order: largeFirst(docs), inFlight: semaphore.NewWeighted(maxInFlight)}
	p.failedAt.Store(int64(len(docs)))
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(docs)) - 1 {
		workers.Go(p.work)
	}
	p.work()
	workers.Wait()
	if p.growth.Load() > maxGrowth {
		return ErrTooMuchAdded
	}
	return p.err
}

// pass is the state that the workers of [Each] share.
type pass struct {
	docs     []Document
	do       func(i int) error
	order    []int
	taken    atomic.Int64 // how much of order has been handed out
	growth   atomic.Int64
	inFlight *semaphore.Weighted

	failure  sync.Mutex
	failedAt atomic.Int64
	err      error
}

func (p *pass) work() {
	for p.growth.Load() <= maxGrowth {
		turn := int(p.taken.Add(1)) - 1
		if turn >= len(p.order) {
			return
		}
		i := p.order[turn]
		if int64(i) > p.failedAt.Load() {
			continue
		}
		if err := p.run(i); err != nil {
			p.fail(i, err)
		}
	}
}

func (p *pass) run(i int) (err error) {
	defer task.Recover(&err)
	size := len(p.docs[i].Text)
	weight := int64(min(size, maxInFlight))
	if err := p.inFlight.Acquire(context.Background(), weight); err != nil {
		return err
	}
	defer p.inFlight.Release(weight)
	err = p.do(i)
	p.growth.Add(int64(max(len(p.docs[i].Text)-size, 0)))
	return err
}

func (p *pass) fail(i int, err error) {
	p.failure.Lock()
	defer p.failure.Unlock()
	if int64(i) < p.failedAt.Load() {
		p.failedAt.Store(int64(i))
		p.err = err
	}
}

// largeFirst orders the work so that no core is left alone with a large document at the end.
func largeFirst(docs []Document) []int {
	order := make([]int, len(docs))
	for i := range order {
		order[i] = i
	}
	const unit = 16 << 10
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(len(docs[b].Text)/unit, len(docs[a].Text)/unit)
	})
	return order
}
