package postrender_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/yamltest"
	"github.com/helm-stamp/helm-stamp/postrender"
)

func run(rules postrender.Rules, options postrender.Options, in string) (string, error) {
	renderer, err := postrender.New(rules, options)
	if err != nil {
		return "", err
	}
	out, err := renderer.Run(bytes.NewBufferString(in))
	if err != nil {
		return "", err
	}
	return out.String(), nil
}

// stamp also checks that a second pass changes no byte.
func stamp(t *testing.T, rules postrender.Rules, in string) string {
	t.Helper()
	out, err := run(rules, postrender.Options{}, in)
	if err != nil {
		t.Fatalf("%v\n%s", err, in)
	}
	if again, err := run(rules, postrender.Options{}, out); err != nil || again != out {
		t.Fatalf("the second pass: %v %s", err, cmp.Diff(out, again))
	}
	return out
}

func objects(t *testing.T, stream string) []yamltest.Object {
	t.Helper()
	list, err := yamltest.Read([]byte(stream))
	if err != nil {
		t.Fatalf("%v\n%s", err, stream)
	}
	return list
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func stampsOf(value string) postrender.Rules {
	return postrender.Rules{Labels: postrender.Labels{"team": "payments"}, Annotations: postrender.Annotations{"example.com/commit": value}}
}

func TestInputs(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/inputs/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no inputs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want []yamltest.Object
			for line := range strings.Lines(readFile(t, strings.TrimSuffix(path, ".yaml")+".want.jsonl")) {
				want = append(want, nil)
				if err := json.Unmarshal([]byte(line), &want[len(want)-1]); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(want, objects(t, stamp(t, stampsOf("1234567"), readFile(t, path)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// checkStamped compares Kubernetes' reading of out with that of the input, which is given, plus the stamps.
func checkStamped(t *testing.T, want []yamltest.Object, in, out, value string) {
	t.Helper()
	got := objects(t, out)
	for i, o := range want {
		for _, field := range []string{"labels", "annotations"} {
			m, _ := yamltest.Get(o, "metadata", field).(yamltest.Object)
			for key, old := range m {
				switch old.(type) {
				case float64, int64, bool: // quoted as typed, which TestQuotesAsTyped covers
					m[key], _ = yamltest.Get(got[min(i, len(got)-1)], "metadata", field, key).(string)
				}
			}
		}
		yamltest.Set(o, "payments", "metadata", "labels", "team")
		yamltest.Set(o, value, "metadata", "annotations", "example.com/commit")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s\ninput:\n%s\noutput:\n%s", diff, in, out)
	}
}

func TestOutputIsInputPlusStamps(t *testing.T) {
	const runs = 2000
	checked := 0
	for seed := range uint64(runs) {
		g := yamltest.NewLayouts(seed)
		in := g.Pick("", "---\n", "--- # first\n") + g.Object() + g.Pick("---\n", "...\n---\n", "---\n# off\n--- \n") + g.Object()
		if seed%7 == 0 {
			in = strings.ReplaceAll(in, "\n", "\r\n")
		}
		want, err := yamltest.Read([]byte(in))
		if err != nil {
			continue
		}
		value := g.Pick(yamltest.Awkward...)
		checkStamped(t, want, in, stamp(t, stampsOf(value), in), value)
		checked++
	}
	if checked < runs*3/4 {
		t.Errorf("only %d of %d streams were valid", checked, runs)
	}
}

// longTail makes an object large enough for its body to be left unparsed.
var longTail = "tail: " + strings.Repeat("x", 5000) + "\n"

const helmMark = "# Source: c/templates/t.yaml\n"

// checkMarked compares a document that bears Helm's mark with one that has another comment.
func checkMarked(t *testing.T, rules postrender.Rules, in string) {
	t.Helper()
	const comment = "# no mark\n"
	want, err := run(rules, postrender.Options{}, comment+in)
	got, gotErr := run(rules, postrender.Options{}, helmMark+in)
	got = strings.Replace(got, helmMark, comment, 1)
	if err == nil && got != want {
		t.Fatalf("%v %s", gotErr, cmp.Diff(want, got))
	}
}

func TestAnUnparsedBodyChangesNoResult(t *testing.T) {
	for seed := range uint64(1000) {
		g := yamltest.NewLayouts(seed)
		ending := g.Pick("", "", "metadata: {}\n", "items: []\n", "'metadata':\n", "<<: {metadata: {}}\n", "a: b\u2028metadata: {}\n")
		checkMarked(t, stampsOf("x"), g.Object()+longTail+ending)
	}
	const crd = "apiVersion: v1\nkind: CustomResourceDefinition\nmetadata:\n  name: a\nspec: {}\n"
	for _, rule := range []string{"{patch: {spec: {a: b}}}", "{labels: {a: b}, exclude: {fields: [{key: spec, operator: Exists}]}}", "{labels: {a: b}, checksums: true}"} {
		checkMarked(t, mustLoad(t, "rules: ["+rule+"]"), crd+longTail)
	}
	broken := crd + longTail + "broken: [\n"
	policy := mustLoad(t, "rules: [{pods: {default: {priority: 1}}, podLabels: {a: b}, images: [{newRegistry: a.test}]}]")
	if _, err := run(policy, postrender.Options{}, helmMark+broken); err != nil {
		t.Errorf("the body was parsed: %v", err)
	}
	if _, err := run(policy, postrender.Options{}, broken); err == nil {
		t.Error("a document without Helm's mark was not checked in full")
	}
}

func FuzzStamp(f *testing.F) {
	for seed := range uint64(50) {
		f.Add(yamltest.NewLayouts(seed).Object(), yamltest.Awkward[int(seed)%len(yamltest.Awkward)])
	}
	f.Add("apiVersion: v1\nkind: A\nmetadata:\n !", "a bare tag")
	f.Fuzz(func(t *testing.T, in, value string) {
		// The canonical stream is the reference: Kubernetes alone does not split as Helm does.
		canonical, err := run(postrender.Rules{}, postrender.Options{}, in)
		if _, stampErr := run(stampsOf(value), postrender.Options{}, in); err != nil || stampErr != nil {
			return
		}
		checkMarked(t, stampsOf(value), in+longTail)
		if want, err := yamltest.Read([]byte(canonical)); err == nil && !yamltest.HasClashingKeys([]byte(canonical)) {
			checkStamped(t, want, in, stamp(t, stampsOf(value), in), value)
		}
	})
}

func TestOnlyLinesAreAdded(t *testing.T) {
	const before = "---\n# Source: c/templates/t.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata:\n    name: 'x'   # why\n    labels:\n        app: 🚀\n"
	const after = "\n# about data\ndata:\n  1: yes\n  mode: 0440\n  run: >\n    a \\\n      b\n  keep: |+\n    c\n\n"
	const added = "        team: payments\n    annotations:\n        example.com/commit: \"on\"\n"
	if diff := cmp.Diff(before+added+after, stamp(t, stampsOf("on"), before+after)); diff != "" {
		t.Error(diff)
	}
}

func TestQuotesAsTyped(t *testing.T) {
	out := stamp(t, stampsOf("x"), "apiVersion: v1\nkind: A\nmetadata:\n  labels: &l {a: 1.20, b: 0123, c: yes}\nspec: *l\n")
	o := objects(t, out)[0]
	if diff := cmp.Diff(yamltest.Object{"a": "1.20", "b": "0123", "c": "yes", "team": "payments"}, yamltest.Get(o, "metadata", "labels")); diff != "" {
		t.Error(diff)
	}
	if yamltest.Get(o, "spec", "c") != true {
		t.Errorf("the alias changed:\n%s", out)
	}
}

func TestVolatileKeysAreListed(t *testing.T) {
	rules := postrender.Rules{VolatileAnnotations: postrender.Annotations{"z": "1", "a": "2"}}
	o := objects(t, stamp(t, rules, "apiVersion: v1\nkind: A\nmetadata: {annotations: {m: x, helm-stamp/volatile: m}}\n"))[0]
	if diff := cmp.Diff(yamltest.Object{"a": "2", "m": "x", "z": "1", "helm-stamp/volatile": "a,m,z"}, yamltest.Get(o, "metadata", "annotations")); diff != "" {
		t.Error(diff)
	}
}

func TestBadStampsAreRefused(t *testing.T) {
	const object = "# Source: c/templates/t.yaml\napiVersion: v1\nkind: A\nmetadata:\n  name: x\n"
	half := strings.Repeat("x", 140_000)
	for _, c := range []struct {
		rules    postrender.Rules
		in, want string
	}{
		{stampsOf("x"), object + "  labels: [a]\n", "c/templates/t.yaml: A/x, line 6: metadata.labels is a list; it must be a map"},
		{stampsOf("x"), "apiVersion: v1\nkind: A\nmetadata: x\n", "A, line 3: metadata is a string; it must be a map"},
		{stampsOf(half), object + "  annotations: {a: " + half + "}\n", "A/x, line 6: metadata: the annotations total 280019 bytes"},
		{stampsOf(half + half), "", "the annotations total 280018 bytes"},
		{stampsOf("\xff"), "", "not UTF-8"},
		{postrender.Rules{Labels: postrender.Labels{"a b": "x"}}, "", `invalid label key "a b"`},
		{postrender.Rules{Labels: postrender.Labels{"a": "x/y"}}, "", `invalid value for label "a"`},
		{postrender.Rules{Annotations: postrender.Annotations{"helm-stamp/volatile": "x"}}, "", "is reserved"},
		{postrender.Rules{Annotations: postrender.Annotations{"a": ""}, VolatileAnnotations: postrender.Annotations{"a": ""}}, "", "both volatile and not"},
	} {
		if _, err := run(c.rules, postrender.Options{}, c.in); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
