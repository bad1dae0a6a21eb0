package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// bench is what the suites share.
type bench struct {
	options
	ctx    context.Context
	report *report
	// dir is scratch space, and the working folder of commands that name no other.
	dir string
	// env has no helm on its PATH.
	env []string
	// stamp and measure are the paths of those programs.
	stamp, measure string
}

func newBench(ctx context.Context, opts options, out io.Writer) (*bench, error) {
	b := &bench{options: opts, ctx: ctx, report: newReport(out, opts.runs)}
	root, err := testenv.Root()
	if err != nil {
		return nil, err
	}
	if b.dir, err = testenv.TempDir(); err != nil {
		return nil, err
	}
	if b.env, err = testenv.Isolate(b.dir); err != nil {
		return nil, err
	}
	if b.stamp, err = testenv.BuildBinary(); err != nil {
		return nil, err
	}
	b.measure = filepath.Join(b.dir, "measure")
	build := exec.CommandContext(ctx, "go", "-C", filepath.Join(root, "test"), "build", "-o", b.measure, "./bench/measure")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building measure: %w\n%s", err, out)
	}
	return b, nil
}

// files maps a path within a folder to its text.
type files map[string]string

// folder writes the files into a new folder and returns its path.
func (b *bench) folder(content files) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return "", err
	}
	return dir, content.write(dir)
}

func (f files) write(dir string) error {
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		// Some are scripts.
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// sample is the cost of one run. The peak is that of the largest process, and 0 if unknown.
type sample struct {
	elapsed time.Duration
	peak    int64
}

// A job is something to time. A run that skipped its work returns an error.
type job interface {
	run(*bench) (sample, error)
}

// peer is what helm-stamp is compared with, and how it should compare.
type peer struct {
	name   string
	job    job
	target target
}

// compare times the jobs in turns, so that a slow spell of the machine hits all
// alike, and reports their medians. A failure costs only this comparison.
func (b *bench) compare(title string, ours job, peers ...peer) {
	all := append([]peer{{name: "helm-stamp", job: ours}}, peers...)
	samples := make([][]sample, len(all))
	for round := range 1 + b.runs {
		for turn := range all {
			if b.ctx.Err() != nil {
				return
			}
			i := (round + turn) % len(all)
			s, err := all[i].job.run(b)
			if err != nil {
				b.report.failure(title, fmt.Errorf("%s: %w", all[i].name, err))
				return
			}
			if round > 0 {
				samples[i] = append(samples[i], s)
			}
		}
	}
	if len(peers) == 0 {
		b.report.alone(title, median(samples[0]))
	}
	for i, p := range peers {
		b.report.row(title, median(samples[0]), p, median(samples[i+1]))
	}
}

func median(samples []sample) sample {
	low, high := (len(samples)-1)/2, len(samples)/2
	byTime := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.elapsed, b.elapsed) })
	byPeak := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.peak, b.peak) })
	return sample{(byTime[low].elapsed + byTime[high].elapsed) / 2, (byPeak[low].peak + byPeak[high].peak) / 2}
}
