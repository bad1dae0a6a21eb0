package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
)

// report prints Markdown as the figures come in.
type report struct {
	out              io.Writer
	missed, failures int
}

func newReport(out io.Writer, runs int) *report {
	fmt.Fprintf(out, "Medians of %d interleaved runs on %s/%s with %d cores. Memory is the peak of the largest process.\n",
		runs, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	return &report{out: out}
}

func (r *report) begin(name, about string) {
	fmt.Fprintf(r.out, "\n## %s: %s\n\n", name, about)
	r.cells("Case", "helm-stamp", "Against", "Which took", "Result", "Target")
	r.cells("---", "---", "---", "---", "---", "---")
}

func (r *report) cells(cells ...string) {
	fmt.Fprintf(r.out, "| %s |\n", strings.Join(cells, " | "))
}

func (r *report) row(title string, ours sample, p peer, theirs sample) {
	v := p.target(ours, theirs)
	switch {
	case v.goal == "":
	case v.met:
		v.goal += ": met"
	default:
		v.goal += ": MISSED"
		r.missed++
	}
	r.cells(title, ours.String(), p.name, theirs.String(), v.result, v.goal)
}

func (r *report) alone(title string, ours sample) {
	r.cells(title, ours.String(), "not installed", "", "", "")
}

func (r *report) failure(title string, err error) {
	r.failures++
	fmt.Fprintf(r.out, "FAILED %s: %v\n", title, err)
}

func (r *report) end() error {
	fmt.Fprintf(r.out, "\nTargets missed: %d\n", r.missed)
	if r.failures > 0 {
		return fmt.Errorf("cases that failed to run: %d", r.failures)
	}
	return nil
}

func (s sample) String() string {
	text := fmt.Sprintf("%.1f ms", milliseconds(s.elapsed))
	if s.peak > 0 {
		text += ", " + formatSize(s.peak)
	}
	return text
}

func formatSize(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.0f KB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
