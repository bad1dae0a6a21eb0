package compare_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/postrender"
)

var (
	whole       = compare.Format{Context: -1}
	changesOnly = compare.Format{Context: 0}
	markdown    = compare.Format{Output: "markdown"}
	everyFormat = []compare.Format{whole, markdown, {Output: "simple"}, {Output: "structured"}, {Output: "template", Template: `{{printf "%#v" .}}`}}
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
	return written(t, streams(t, deployed, next, o), f)
}

func written(t *testing.T, result *compare.Result, f compare.Format) string {
	t.Helper()
	var out strings.Builder
	if err := result.Write(&out, f); err != nil {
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

// expectText fails unless text holds each of parts. A part that starts with "!" must be absent.
func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		wanted, mustLack := strings.CutPrefix(part, "!")
		if strings.Contains(text, wanted) == mustLack {
			t.Errorf("want %q, got:\n%s", part, text)
		}
	}
}

// paths is a rule for every object.
func paths(paths ...string) []postrender.DiffFields { return []postrender.DiffFields{{Paths: paths}} }
