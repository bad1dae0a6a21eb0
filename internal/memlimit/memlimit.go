// Package memlimit keeps a process within its limit on address space, as set
// by ulimit -v. Go knows nothing of that limit, and aborts when it is reached.
package memlimit

import (
	"math"
	"runtime/debug"
	"sync"
)

// Unlimited is what [Available] returns if there is no limit.
const Unlimited = math.MaxInt64

var available = sync.OnceValue(unusedAddressSpace)

// Available returns how many bytes the heap could grow by at the first call.
func Available() int64 { return available() }

// Apply has garbage collected before the limit is reached.
func Apply() {
	if Available() == Unlimited {
		return
	}
	// The rest is for threads, and for the gaps between large allocations.
	heap := Available() / 3 * 2
	current := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(heap, current))
}
