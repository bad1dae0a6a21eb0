package main

import (
	"fmt"
	"time"
)

// A target judges helm-stamp's sample against a peer's. An empty goal only informs.
type target func(ours, theirs sample) verdict

type verdict struct {
	result, goal string
	met          bool
}

func ratio[N time.Duration | int64](a, b N) float64 { return float64(a) / float64(b) }

// faster wants the peer to take at least that many times as long. Zero sets no goal.
func faster(times float64) target {
	return func(ours, theirs sample) verdict {
		got := ratio(theirs.elapsed, ours.elapsed)
		v := verdict{result: fmt.Sprintf("%.2f× as fast", got), met: got >= times}
		if times > 0 {
			v.goal = fmt.Sprintf("≥ %g×", times)
		}
		return v
	}
}

// within wants helm-stamp to take at most that many times as long. Zero sets no goal.
func within(times float64) target {
	return func(ours, theirs sample) verdict {
		got := ratio(ours.elapsed, theirs.elapsed)
		v := verdict{result: fmt.Sprintf("%.2f× the time", got), met: got <= times}
		if times > 0 {
			v.goal = fmt.Sprintf("≤ %g×", times)
		}
		return v
	}
}

// adds wants helm-stamp to take at most that much longer.
func adds(limit time.Duration) target {
	return func(ours, theirs sample) verdict {
		got := ours.elapsed - theirs.elapsed
		return verdict{fmt.Sprintf("%+.1f ms", milliseconds(got)), fmt.Sprintf("≤ +%g ms", milliseconds(limit)), got <= limit}
	}
}

// andMemory also wants at most that many times the peer's peak memory.
func (t target) andMemory(times float64) target {
	return func(ours, theirs sample) verdict {
		v, got := t(ours, theirs), ratio(ours.peak, theirs.peak)
		return verdict{
			result: fmt.Sprintf("%s, %.2f× the memory", v.result, got),
			goal:   fmt.Sprintf("%s, ≤ %g×", v.goal, times),
			met:    v.met && got <= times,
		}
	}
}

func milliseconds(d time.Duration) float64 { return ratio(d, time.Millisecond) }
