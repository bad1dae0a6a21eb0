package compare_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

var (
	whole       = compare.Format{Context: -1}
	changesOnly = compare.Format{Context: 0}
)

// object returns a document of the core group. rest continues its metadata.
func object(kind, name, rest string) string {
	return "---\napiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: " + name + "\n" + rest
}

func configMap(rest string) string { return object("ConfigMap", "a", rest) }

func secret(rest string) string { return object("Secret", "a", rest) }

// list returns documents as the items of a List.
func list(docs ...string) string {
	text := "---\napiVersion: v1\nkind: List\nitems:\n"
	for _, doc := range docs {
		text += "- " + strings.ReplaceAll(strings.Trim(doc, "-\n"), "\n", "\n  ") + "\n"
	}
	return text
}

func streams(t *testing.T, deployed, next string, o compare.Options) *compare.Result {
	t.Helper()
	o.Namespace = "books"
	result, err := compare.Streams([]byte(deployed), []byte(next), o)
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, deployed, next)
	}
	return result
}

func report(t *testing.T, deployed, next string, o compare.Options, f compare.Format) string {
	t.Helper()
	var out strings.Builder
	if err := streams(t, deployed, next, o).Write(&out, f); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// edits returns a diff without its context.
func edits(t *testing.T, deployed, next string, o compare.Options) string {
	t.Helper()
	return strings.ReplaceAll(report(t, deployed, next, o, changesOnly), "...\n", "")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
