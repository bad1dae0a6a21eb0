//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func TestOnlyWorkThatWasDoneGetsAFigure(t *testing.T) {
	b, err := newBench(t.Context(), options{runs: 1}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer b.noCluster.Close()
	s, err := b.newStream("sample", apps("app", 2))
	if err != nil {
		t.Fatal(err)
	}
	ours, _, err := b.filterPair(stamps, s)
	if err != nil {
		t.Fatal(err)
	}

	for _, test := range []struct {
		name    string
		theirs  *command
		failure string
	}{
		{name: "does the work", theirs: ours.with()},
		{name: "fails", theirs: &command{args: []string{"false"}}, failure: "exit 1, want 0"},
		{name: "is missing", theirs: &command{args: []string{"no-such-program"}}, failure: "not found"},
		{
			name:    "skips the work",
			theirs:  &command{args: []string{"cat"}, stdin: s.path, checks: ours.checks},
			failure: "0 times, want at least 8",
		},
		{
			name: "only says that it did the work",
			theirs: &command{
				args:   []string{"echo", editedValue},
				result: func() ([]byte, error) { return os.ReadFile(s.path) },
				checks: []check{prints(1, editedValue)},
			},
			failure: "0 times",
		},
	} {
		t.Run("a peer that "+test.name, func(t *testing.T) {
			var log strings.Builder
			b.report = &report{log: &log}
			b.compare(interleaved, comparison{row: "case", ours: ours, theirs: test.theirs, show: timesAsFast})

			wantFailure := test.failure != ""
			failed := b.report.end() != nil
			hasFigure := strings.Contains(b.report.table.markdown(), "×")
			if failed != wantFailure || hasFigure == wantFailure || !strings.Contains(log.String(), test.failure) {
				t.Errorf("failed: %t, has a figure: %t; want the failure %q in:\n%s", failed, hasFigure, test.failure, &log)
			}
		})
	}
}

// fakeJob notes its name each time that it runs, and claims to take a fixed time.
type fakeJob struct {
	name    string
	order   *strings.Builder
	elapsed time.Duration
	err     error
}

func (j *fakeJob) run(*bench) (sample, error) {
	j.order.WriteString(j.name)
	return sample{elapsed: j.elapsed}, j.err
}

func TestOrderOfRuns(t *testing.T) {
	for _, test := range []struct {
		name     string
		options  options
		schedule schedule
		want     string
	}{
		{name: "interleaved", options: options{runs: 2, enough: time.Hour}, schedule: interleaved, want: "abx" + "abx" + "xba"},
		{name: "in blocks", options: options{runs: 4, enough: time.Hour}, schedule: inBlocks, want: "aaabbbxxx" + "xba"},
		{name: "out of time", options: options{runs: 9}, schedule: interleaved, want: "abx" + "abx"},
		{name: "only", options: options{runs: 1, only: regexp.MustCompile("second")}, schedule: inBlocks, want: "bx"},
		{name: "skip", options: options{runs: 1, skip: regexp.MustCompile("second")}, schedule: inBlocks, want: "ax"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var order strings.Builder
			b := &bench{options: test.options, ctx: t.Context(), report: &report{log: io.Discard}}
			shared := &fakeJob{name: "x", order: &order}
			b.compare(test.schedule,
				comparison{row: "first", ours: &fakeJob{name: "a", order: &order}, theirs: shared, show: timeAdded},
				comparison{row: "second", ours: &fakeJob{name: "b", order: &order}, theirs: shared, show: timeAdded},
			)
			if got := order.String(); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestTable(t *testing.T) {
	var order, out strings.Builder
	b := &bench{options: options{runs: 1}, ctx: t.Context(), report: &report{out: &out, log: io.Discard}}
	quick := &fakeJob{order: &order, elapsed: 5 * time.Millisecond}
	slow := &fakeJob{order: &order, elapsed: 2 * time.Second}
	broken := &fakeJob{order: &order, err: errors.New("broken")}
	b.compare(interleaved,
		comparison{row: "a|b", column: "small", helm: 3, ours: quick, theirs: slow, show: timesAsFast},
		comparison{row: "a|b", column: "small", helm: 4, ours: quick, theirs: broken, show: timesAsFast},
		comparison{row: "longer", column: "large", ours: slow, theirs: quick, show: timesAsLong},
		comparison{row: "alone", column: "small", ours: slow},
	)
	b.report.printTable("Heading")

	want := `
## Heading

|  | small | large |
| --- | --- | --- |
| a\|b | 400.0× (5.0 ms) / failed |  |
| longer |  | 400.00× (2.0 s) |
| alone | 2.0 s |  |
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestMedian(t *testing.T) {
	got := median([]sample{{elapsed: 900, peak: 2}, {elapsed: 1, peak: 6}, {elapsed: 5, peak: 4}, {elapsed: 3, peak: 900}})
	if want := (sample{elapsed: 4, peak: 5}); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestInventory(t *testing.T) {
	text := apps("app", 2) + "---\n# only a comment\n" + `---
kind: CronJob
metadata: {name: report}
spec: {jobTemplate: {spec: {template: {spec: {containers: [{image: "report:1", resources: {limits: {cpu: 1}}}]}}}}}
---
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}
spec: {template: {spec: {initContainers: [{image: wait}], containers: [{image: "report:1"}]}}}
`
	got, err := takeInventory(text)
	if err != nil {
		t.Fatal(err)
	}
	want := inventory{
		size:             int64(len(text)),
		hooks:            1,
		objects:          9,
		workloads:        3,
		deployments:      2,
		withoutResources: 2,
		images:           []string{"docker.io/library/nginx:1.27", "report:1", "wait"},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(inventory{})); diff != "" {
		t.Error(diff)
	}
}
