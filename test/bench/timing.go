package main

import (
	"fmt"
	"slices"
	"time"
)

// A job is something to time. A run that skipped its work returns an error.
// Jobs are pointers, so that one which several comparisons share runs only once.
type job interface {
	run(*bench) (sample, error)
}

// A comparison is one figure in a table.
type comparison struct {
	row, column string
	// helm is the major version in use, or 0.
	helm int
	// theirs is nil if there is nothing to compare with.
	ours, theirs job
	show         figure
}

// title names the comparison in the log, and for --only and --skip.
func (c comparison) title() string {
	if c.helm == 0 {
		return c.row + "; " + c.column
	}
	return fmt.Sprintf("%s; %s; Helm %d", c.row, c.column, c.helm)
}

// inColumn places the comparisons in one column.
func inColumn(column string, comparisons ...comparison) []comparison {
	for i := range comparisons {
		comparisons[i].column = column
	}
	return comparisons
}

// A schedule says how jobs take turns. They do so in order that a slow spell
// of the machine hits all of them alike.
type schedule struct {
	warmUp      bool
	runsPerTurn int
}

var (
	interleaved = schedule{warmUp: true, runsPerTurn: 1}
	// inBlocks suits jobs that share a release. Each turn starts with an untimed
	// deploy, which is costly and serves as the warm-up.
	inBlocks = schedule{runsPerTurn: 3}
)

// timing holds the runs of one job, up to the first that failed.
type timing struct {
	job     job
	samples []sample
	err     error
}

// compare times the selected comparisons together and reports them.
// A job that fails costs only the comparisons that need it.
func (b *bench) compare(s schedule, comparisons ...comparison) {
	var selected []comparison
	var ours, theirs []job
	for _, c := range comparisons {
		if b.selects(c.title()) {
			selected = append(selected, c)
			ours = append(ours, c.ours)
			theirs = append(theirs, c.theirs)
		}
	}

	// Each side's jobs follow one another, because a change of side may cost a deploy.
	var timings []*timing
	timingOf := map[job]*timing{}
	for _, j := range slices.Concat(ours, theirs) {
		if j != nil && timingOf[j] == nil {
			timingOf[j] = &timing{job: j}
			timings = append(timings, timingOf[j])
		}
	}

	b.takeTurns(s, timings)
	if b.ctx.Err() != nil {
		return
	}
	for _, c := range selected {
		b.report.add(c, timingOf[c.ours], timingOf[c.theirs])
	}
}

func (b *bench) takeTurns(s schedule, timings []*timing) {
	if s.warmUp {
		for _, t := range timings {
			_, t.err = t.job.run(b)
		}
	}
	start := time.Now()
	for done := 0; done < b.runs; done += s.runsPerTurn {
		for _, t := range timings {
			t.runTimes(b, min(s.runsPerTurn, b.runs-done))
		}
		if time.Since(start) >= b.enough {
			return
		}
		// No job always comes first.
		slices.Reverse(timings)
	}
}

func (t *timing) runTimes(b *bench, n int) {
	for range n {
		if t.err != nil {
			return
		}
		s, err := t.job.run(b)
		if err != nil {
			t.err = err
			return
		}
		t.samples = append(t.samples, s)
	}
}
