//go:build unix

package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func TestOnlyWorkThatWasDoneGetsAFigure(t *testing.T) {
	b, err := newBench(t.Context(), options{runs: 1}, &strings.Builder{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := b.newStream("sample", apps("app", 2))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name   string
		theirs command
		want   string
	}{
		{"does the work", b.filter(s), "| case | "},
		{"fails", command{args: []string{"false"}}, "exit 1, want 0"},
		{"is missing", command{args: []string{"no-such-program"}}, "not found"},
		{"skips the work", command{args: []string{"cat"}, stdin: s.path, checks: stamped(s.objects)}, "0 times, want at least 8"},
		{"edits nothing", command{args: []string{"echo", editedValue}, edits: s.path, checks: []check{prints(1, editedValue)}}, "0 times"},
	} {
		var out strings.Builder
		b.report = &report{out: &out}
		b.compare("case", b.filter(s), peer{"peer", test.theirs, faster(0)})
		failed, hasFigure := b.report.end() != nil, strings.Contains(out.String(), "as fast")
		if !strings.Contains(out.String(), test.want) || failed == hasFigure {
			t.Errorf("a peer that %s: failed is %t, and want %q in:\n%s", test.name, failed, test.want, &out)
		}
	}
}

func TestTargets(t *testing.T) {
	quick, slow := sample{10 * time.Millisecond, 200}, sample{40 * time.Millisecond, 100}
	for _, test := range []struct{ got, want verdict }{
		{faster(4)(quick, slow), verdict{"4.00× as fast", "≥ 4×", true}},
		{faster(5)(quick, slow), verdict{"4.00× as fast", "≥ 5×", false}},
		{within(4)(slow, quick), verdict{"4.00× the time", "≤ 4×", true}},
		{within(1.3)(slow, quick), verdict{"4.00× the time", "≤ 1.3×", false}},
		{adds(5*time.Millisecond)(slow, quick), verdict{"+30.0 ms", "≤ +5 ms", false}},
		{faster(4).andMemory(1)(quick, slow), verdict{"4.00× as fast, 2.00× the memory", "≥ 4×, ≤ 1×", false}},
	} {
		if test.got != test.want {
			t.Errorf("got %+v, want %+v", test.got, test.want)
		}
	}
}

func TestMedian(t *testing.T) {
	if got, want := median([]sample{{900, 2}, {1, 6}, {5, 4}, {3, 900}}), (sample{4, 5}); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
