package compare_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/diffcompat"
	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

var configMapKey = diffcompat.Key{Namespace: "books", Name: "a", Kind: "ConfigMap", API: "v1"}

func TestChangesAreListed(t *testing.T) {
	result := streams(t,
		configMap("data: {a.b: one, gone: x}\n")+secret("stringData: {k: one}\n"),
		configMap("data: {a.b: two}\n")+secret("stringData: {k: three}\n")+object("Pod", "a", "  annotations: {helm.sh/hook: pre-upgrade}\n"),
		compare.Options{})
	result.Note(configMapKey, "drift")
	key := func(kind string) diffcompat.Key {
		return diffcompat.Object{APIVersion: "v1", Kind: kind, Name: "a"}.Key("books")
	}
	want := []compare.Change{
		{Key: configMapKey, Action: compare.Modify, Notes: []string{"drift"}, Fields: []compare.Field{
			{Path: `data["a.b"]`, Old: `"one"`, New: `"two"`},
			{Path: "data.gone", Old: `"x"`},
		}},
		{Key: key("Secret"), Action: compare.Modify, Fields: []compare.Field{
			{Path: "data.k", Old: `"-------- # (3 bytes)"`, New: `"++++++++ # (5 bytes)"`},
		}},
		{Key: key("Pod"), Action: compare.Add, Hook: "pre-upgrade"},
	}
	if diff := cmp.Diff(want, result.Changes()); diff != "" {
		t.Error(diff)
	}
}

func TestFindingsAndOwnership(t *testing.T) {
	result := streams(t, configMap("x: 1\n"), configMap("x: 2\n"), compare.Options{})
	result.Note(configMapKey, "drift: x was changed by kubectl-edit")
	result.Adopt(configMapKey, "books/one", "books/two")
	result.Add(
		compare.Finding{Kind: compare.Unchecked, Reason: "no right to patch"},
		compare.Finding{Kind: compare.Refusal, Object: "ConfigMap/a", Field: "x", Reason: "field is immutable", Remedy: "Delete it first."},
		compare.Finding{Kind: compare.Redeploy, Reason: "it must be deployed again"},
	)
	expect(t, written(t, result, changesOnly), `it must be deployed again
books, a, ConfigMap (v1) changed ownership:
- books/one
+ books/two
books, a, ConfigMap (v1) has changed:
# drift: x was changed by kubectl-edit
...
- x: 1
+ x: 2
Will be refused: ConfigMap/a: x: field is immutable. Delete it first.
Not checked: no right to patch
`)
	expectText(t, written(t, result, compare.Format{Output: "simple"}), "(v1) to change ownership.\n", "1 to change ownership.\nWill be refused")
	expectText(t, written(t, result, markdown), "1 to take over, **1 refusal**", "field is immutable. Delete it first.", "From `books/one`", "(drift)", "no right to patch")
	for _, output := range []string{"json", "structured", "template"} {
		f := compare.Format{Output: output}
		text := written(t, result, f)
		if !json.Valid([]byte(text)) || f.ShowsFindings() {
			t.Errorf("%s is not for programs:\n%s", output, text)
		}
		expectText(t, text, "OWNERSHIP", "!immutable")
	}
}

func TestWhichFindingsCount(t *testing.T) {
	for kind, want := range map[compare.FindingKind]bool{compare.Redeploy: true, compare.Warning: false, compare.CRD: false} {
		result := streams(t, "", "", compare.Options{})
		result.Add(compare.Finding{Kind: kind, Reason: "the reason"})
		if result.Changed() != want {
			t.Errorf("kind %d: Changed is not %t", kind, want)
		}
		expectText(t, written(t, result, markdown), "the reason")
	}
}

func TestClusterScoped(t *testing.T) {
	deployed, next := object("Node", "a", "  namespace: one\n"), object("Node", "a", "")
	o := compare.Options{ClusterScoped: func(group, kind string) bool { return group == "" && kind == "Node" }}
	expect(t, edits(t, deployed, next, o), "one, a, Node (v1) has changed:\n-   namespace: one\n")
	expectText(t, edits(t, deployed, next, compare.Options{}), "has been removed", "has been added")
}

func TestKeep(t *testing.T) {
	const keep = "  annotations: {helm.sh/resource-policy: keep}\n"
	simple := compare.Format{Output: "simple"}

	// An upgrade deletes the items of a List whatever the List itself says.
	expectText(t, report(t, list(configMap(""))+"metadata:\n"+keep, "", compare.Options{}, simple), "1 to destroy")

	live := compare.Options{Keeps: func(removed []diffcompat.Object) ([]bool, error) {
		return []bool{removed[0].Kind == "Secret", removed[1].Kind == "Secret"}, nil
	}}
	expectText(t, report(t, configMap(keep)+secret(""), "", live, simple), "ConfigMap (v1) to be removed", "!Secret")
	expectText(t, report(t, configMap(keep)+secret(""), "", live, markdown), "kept in the cluster: `Secret/a`")
}

func TestByTemplate(t *testing.T) {
	from := func(template, name string) string {
		return "---\n# Source: c/" + template + "\n" + object("ConfigMap", name, "")[4:]
	}
	same := from("a.yaml", "common")
	got := edits(t, from("a.yaml", "one-z")+same+from("b.yaml", "one"), same+from("a.yaml", "two-z"), compare.Options{ByTemplate: true})
	expectText(t, got, "c/a.yaml 2 has changed:\n-   name: one-z\n+   name: two-z\nc/b.yaml has been removed:\n")
}

func TestLiveObjectsAsJSON(t *testing.T) {
	live := func(value string) string {
		object := `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"odd":"` + "\x7f\u0085\u2028" + `","k":"` + value + `"}}`
		return string(diffcompat.JoinJSON([][]byte{[]byte(object)}))
	}
	expect(t, edits(t, live("one"), live("two"), compare.Options{Normalize: true}), changed+"-   k: one\n+   k: two\n")
	expect(t, edits(t, live("one"), configMap(`data: {odd: "\x7f\N\L", k: one}`), compare.Options{}), "")
}

func TestManyRenamesFindTheirOwn(t *testing.T) {
	const count = 100
	var deployed, next string
	for i := range count {
		data := fmt.Sprintf("data:\n  id: v%d\n", i) + numbered("  k%d: same\n", 10)
		deployed += object("ConfigMap", fmt.Sprint("old", i), data)
		next += object("ConfigMap", fmt.Sprint("new", i*37%count), data)
	}
	got := edits(t, deployed, next, compare.Options{FindRenames: 0.5})
	if strings.Count(got, "has changed") != count || strings.Contains(got, "id:") {
		t.Errorf("got:\n%s", got)
	}
}

func TestIgnores(t *testing.T) {
	result := streams(t, configMap("x: {a: 1}\nz: 1\n"), configMap("x: {a: 2}\nz: 2\n"), compare.Options{Ignore: paths("x")})
	for path, want := range map[string]bool{"x": true, "x.a": true, "z": false, "missing": false, "": false} {
		if result.Ignores(configMapKey, path) != want {
			t.Errorf("%q: want %t", path, want)
		}
	}
}
