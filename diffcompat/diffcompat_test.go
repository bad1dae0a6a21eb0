package diffcompat_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/diffcompat"
)

func TestSplit(t *testing.T) {
	const job = `# Source: shop/templates/job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-x7k
  annotations: {helm.sh/hook: pre-upgrade, helm-diff/base-name: migrate}
`
	got, err := diffcompat.Split([]byte("---\n# only a comment\n---\r\n" + job))
	if err != nil {
		t.Fatal(err)
	}
	want := []diffcompat.Object{{
		APIVersion: "batch/v1", Kind: "Job", Name: "migrate-x7k", BaseName: "migrate",
		Hook: "pre-upgrade", Source: "shop/templates/job.yaml", Text: []byte(job),
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	if key := got[0].Key("books").String(); key != "books, migrate, Job (batch)" {
		t.Errorf("the key is %q", key)
	}
}

func TestJoin(t *testing.T) {
	for want, objects := range map[string][]diffcompat.Object{
		"---\n":                  nil,
		"---\na: 1\n---\nb: 2\n": {{Text: []byte("a: 1")}, {}, {Text: []byte("b: 2\n")}},
	} {
		if got := string(diffcompat.Join(objects)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
