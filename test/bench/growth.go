package main

import (
	"path/filepath"
	"slices"
)

// A shape is one way in which input can grow.
type shape struct {
	name string
	// size is the n of the full input. The other input has a tenth of that.
	size int
	// generate gives the work for an n.
	generate func(n int) work
}

// work is one run of helm-stamp, in a folder that holds the files.
type work struct {
	files files
	args  []string
	// stdin names one of the files.
	stdin  string
	exit   int
	checks []check
}

func growthSuite(b *bench) error {
	for _, s := range slices.Concat(filterShapes, diffShapes) {
		if err := b.compareGrowth(s); err != nil {
			b.fail(s.name, err)
		}
	}
	return nil
}

func (b *bench) compareGrowth(s shape) error {
	time := comparison{row: s.name, column: "Time, and its growth", show: timeGrowth}
	memory := comparison{row: s.name, column: "Peak memory, and its growth", show: memoryGrowth}
	// The inputs are large, so they are generated only if they are needed.
	if !b.selects(time.title()) && !b.selects(memory.title()) {
		return nil
	}
	full, err := b.prepare(s.generate(s.size))
	if err != nil {
		return err
	}
	tenth, err := b.prepare(s.generate(s.size / 10))
	if err != nil {
		return err
	}
	b.compare(interleaved, time.of(full, tenth), memory.of(full, tenth))
	return nil
}

func (c comparison) of(ours, theirs job) comparison {
	c.ours = ours
	c.theirs = theirs
	return c
}

func (b *bench) prepare(w work) (*command, error) {
	dir, err := b.folder(w.files)
	c := &command{args: slices.Concat([]string{b.stamp}, w.args), dir: dir, exit: w.exit, checks: w.checks}
	if w.stdin != "" {
		c.stdin = filepath.Join(dir, w.stdin)
	}
	return c, err
}
