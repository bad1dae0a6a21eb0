package postrender_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/postrender"
)

func asJSON(t *testing.T, rules postrender.Rules) string {
	t.Helper()
	data, err := json.MarshalIndent(rules, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFilesStack(t *testing.T) {
	writeFiles(t, map[string]string{
		"org/base.yaml": "labels: {a: base, b: base}\nannotations: {run: base}\nci: true\ncrds: upgrade\n" +
			"diff: {live: true, strict: true, ignore: [{paths: [a]}]}\nrules: [{deny: base}]",
		"org/policy.yaml": "include: [base.yaml]\nrules: [{patchFile: p.yaml}]",
		"org/p.yaml":      "a: b",
		"team/r.yaml": "include: ['../${FOLDER}/policy.yaml', ../org/base.yaml]\nlabels: {b: team}\nvolatileAnnotations: {run: team}\nci: false\n" +
			"diff: {live: false, ignore: [{paths: [b]}]}\nrules: [{deny: team}]",
		"last.yaml": "labels: {c: '${release.name}.${release.namespace}'}",
	})
	want := asJSON(t, postrender.Rules{
		Labels:              postrender.Labels{"a": "base", "b": "team", "c": "shop.prod"},
		VolatileAnnotations: postrender.Annotations{"run": "team"},
		CRDs:                postrender.CRDsUpgrade,
		Diff:                postrender.Diff{Strict: true, Ignore: []postrender.DiffFields{{Paths: postrender.Paths{"a"}}, {Paths: postrender.Paths{"b"}}}},
		Rules:               []postrender.Rule{{Deny: "base"}, {Patch: "a: b\n"}, {Deny: "team"}},
	})
	loader := postrender.Loader{
		LookupEnv: environment{"FOLDER=elsewhere"}.Lookup,
		Vars:      map[string]string{"FOLDER": "org"},
		Release:   "shop",
		Namespace: "prod",
	}
	rules, err := loader.Load("org/base.yaml", "team/r.yaml", "last.yaml")
	if diff := cmp.Diff(want, asJSON(t, rules)); err != nil || diff != "" {
		t.Error(err, diff)
	}

	var node yaml.Node
	if err := yaml.Unmarshal([]byte("include: [r.yaml, ../last.yaml]"), &node); err != nil {
		t.Fatal(err)
	}
	rules, err = loader.LoadNode("team/functionConfig", &node)
	if diff := cmp.Diff(want, asJSON(t, rules)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestOnlyDiffNeedsNoOtherVariable(t *testing.T) {
	writeFiles(t, map[string]string{"r.yaml": "include: a.yaml\nlabels: {a: '${NONE}'}", "a.yaml": "diff: {live: true}\nrules: [{deny: '${NONE}'}]"})
	rules, err := postrender.Loader{OnlyDiff: true}.Load("r.yaml")
	if diff := cmp.Diff(asJSON(t, postrender.Rules{Diff: postrender.Diff{Live: true}}), asJSON(t, rules)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestIncludeErrorsNameTheirFile(t *testing.T) {
	files := map[string]string{
		"a.yaml":      "\ninclude: [b.yaml]",
		"b.yaml":      "\n\ninclude: [./a.yaml]",
		"typo.yaml":   "\nlables: {}",
		"broken.yaml": "\na: b: c",
		"rules.yaml":  "rules: [{annotations: {k: v}}]",
	}
	for text, want := range map[string]string{
		"include: [a.yaml]":                                  "b.yaml:3: include: a cycle: a.yaml includes b.yaml includes a.yaml",
		"include: r.yaml":                                    "r.yaml:1: include: a cycle: r.yaml includes r.yaml",
		"include: [typo.yaml]":                               `typo.yaml:2: unknown key "lables"; did you mean "labels"?`,
		"include: [broken.yaml]":                             "broken.yaml:2: invalid YAML",
		"\ninclude: [none.yaml]":                             "r.yaml:2: include: file does not exist",
		"include: [rules.yaml]\nvolatileAnnotations: {k: v}": `r.yaml:1: annotation "k" is both volatile and not`,
	} {
		if _, err := load(text, files); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestACycleThroughLinksEnds(t *testing.T) {
	loader := postrender.Loader{ReadFile: func(string) ([]byte, error) { return []byte("include: [a/r.yaml, b/r.yaml]"), nil }}
	if _, err := loader.Load("r.yaml"); err == nil || !strings.Contains(err.Error(), "more than 1000 rules files") {
		t.Error(err)
	}
}

func TestAnUnknownReleaseNamesItsFlag(t *testing.T) {
	for variable, flag := range map[string]string{"name": "--release", "namespace": "--namespace"} {
		writeFiles(t, map[string]string{"r.yaml": "labels: {a: '${release." + variable + "}'}"})
		if _, err := (postrender.Loader{}).Load("r.yaml"); err == nil || !strings.Contains(err.Error(), flag) {
			t.Error(err)
		}
	}
}

func TestRulesSurviveJSON(t *testing.T) {
	for _, c := range readCases(t) {
		loaded, err := load(c.files["rules.yaml"], c.files)
		if err != nil {
			t.Fatal(err)
		}
		var decoded postrender.Rules
		if err := json.Unmarshal([]byte(asJSON(t, loaded)), &decoded); err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if diff := cmp.Diff(asJSON(t, loaded), asJSON(t, decoded)); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
}

func TestJSONTakesTheFormsOfTheFile(t *testing.T) {
	var rules postrender.Rules
	err := json.Unmarshal([]byte(`{"labels": {"n": 1}, "rules": [
		{"match": {"kind": "A"}, "exclude": [{"name": "b"}], "patch": {"data": {"k": "${AS_IS}", "on": "on"}}}]}`), &rules)
	if err != nil {
		t.Fatal(err)
	}
	got := objects(t, stamp(t, rules, "{apiVersion: v1, kind: A}"))
	want := objects(t, "{apiVersion: v1, kind: A, metadata: {labels: {'n': '1'}}, data: {k: '${AS_IS}', 'on': 'on'}}")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if err := json.Unmarshal([]byte(`{"rules": [{"podlabels": {}}]}`), &rules); err == nil {
		t.Error("an unknown key was accepted")
	}
	for _, text := range []string{`{"include": ["a.yaml"]}`, `{"rules": [{"addFile": "a.yaml"}]}`} {
		var named postrender.Rules
		if err := json.Unmarshal([]byte(text), &named); err != nil {
			t.Fatal(err)
		}
		if _, err := postrender.New(named, postrender.Options{}); err == nil {
			t.Errorf("%s: the file was skipped", text)
		}
	}
}

// Any three files that include one another load, or fail with a place.
func FuzzInclude(f *testing.F) {
	f.Add("include: [a.yaml, b.yaml]", "include: b.yaml\nlabels: {a: b}", "rules: [{addFile: a.yaml}]\ndiff: {mask: [{paths: a}]}")
	f.Add("include: [a.yaml]", "include: [x/../b.yaml]", "include: ['${NONE:-r.yaml}']")
	f.Fuzz(func(t *testing.T, root, a, b string) {
		rules, err := load(root, map[string]string{"a.yaml": a, "b.yaml": b})
		if err == nil {
			_, err = postrender.New(rules, postrender.Options{Release: "shop", LookupEnv: environment{}.Lookup})
			if err != nil {
				t.Fatalf("the rules loaded, and then: %v", err)
			}
			return
		}
		var file rune
		var line int
		if _, scanErr := fmt.Sscanf(err.Error(), "%c.yaml:%d:", &file, &line); scanErr != nil {
			t.Fatalf("the error has no place: %v", err)
		}
	})
}
