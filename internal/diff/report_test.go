package diff

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat"
	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/safefile"
)

func TestRefusalError(t *testing.T) {
	fatal := compare.Finding{Kind: compare.Refusal, Fatal: true, Reason: "wrong type"}
	mild := compare.Finding{Kind: compare.Refusal, Reason: "immutable"}
	warning := compare.Finding{Kind: compare.Warning, Reason: "deprecated"}
	for _, c := range []struct {
		findings  []compare.Finding
		strict    bool
		wantLines int
	}{
		{findings: []compare.Finding{mild, warning}},
		{findings: []compare.Finding{warning}, strict: true},
		{findings: []compare.Finding{mild, warning}, strict: true, wantLines: 2},
		{findings: []compare.Finding{mild, fatal, warning}, wantLines: 3},
	} {
		lines := 0
		if err := refusalError(c.findings, c.strict); err != nil {
			lines = strings.Count(err.Error(), "\n")
		}
		if lines != c.wantLines {
			t.Errorf("%+v: got %d lines", c, lines)
		}
	}
}

func TestFailedDiffIsInTheReport(t *testing.T) {
	r := Reporter{File: filepath.Join(t.TempDir(), "report.md"), Format: compare.Format{Title: "ledger"}, Log: NewLog(io.Discard)}
	failure := errors.New("no such chart")
	if _, err := r.Report(Outcome{}, failure); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	report, err := os.ReadFile(r.File)
	if err != nil || !strings.Contains(string(report), "`ledger`: **the diff failed**") || !strings.Contains(string(report), "**Error:** no such chart") {
		t.Errorf("got %s, %v", report, err)
	}
}

func TestLargeReportMakesRoomForTheNext(t *testing.T) {
	var stream []byte
	for i := range 600 {
		stream = fmt.Appendf(stream, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}\n", i)
	}
	result, err := compare.Streams(nil, stream, compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := Reporter{File: filepath.Join(t.TempDir(), "report.md"), Log: NewLog(io.Discard)}
	for count := 1; count <= 3; count++ {
		if err := r.Record(Outcome{Result: result}, nil); err != nil {
			t.Fatal(err)
		}
		page, err := os.ReadFile(r.File)
		wastesRoom := safefile.CanLock && len(page) < compare.MaxMarkdown*9/10
		if err != nil || wastesRoom || len(page) > compare.MaxMarkdown || strings.Count(string(page), "600 to add") != count {
			t.Fatalf("%d reports take %d bytes: %v", count, len(page), err)
		}
	}
}

func TestUncheckedIsSaidOnce(t *testing.T) {
	result, err := compare.Streams(nil, nil, compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	addUnchecked(result, []string{""})
	addUnchecked(result, []string{"objects", "", "CRDs"})
	if findings := result.Findings(); len(findings) != 1 || findings[0].Reason != "objects; CRDs" {
		t.Errorf("got %v", findings)
	}
}

func TestRefSet(t *testing.T) {
	role := diffcompat.Object{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", Namespace: "stated", Name: "a"}
	claim := diffcompat.Object{APIVersion: "v1", Kind: "PersistentVolumeClaim", Name: "a"}
	for _, c := range []struct {
		object    diffcompat.Object
		namespace string
		want      bool
	}{
		{object: role, namespace: "", want: true},
		{object: claim, namespace: "books", want: true},
		{object: claim, namespace: "other", want: false},
	} {
		ref := cluster.Ref{APIVersion: c.object.APIVersion, Kind: c.object.Kind, Namespace: c.namespace, Name: "a"}
		if newRefSet([]cluster.Ref{ref}, "books").has(c.object) != c.want {
			t.Errorf("%+v: want %t", ref, c.want)
		}
	}
}
