package postrender_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/helm-stamp/helm-stamp/postrender"
)

// ruleCase is a file in testdata: rules.yaml, in.yaml, and what must come of
// them: a diff or an error, and optionally the log of --explain.
type ruleCase struct {
	name  string
	files map[string]string
}

func readCases(t testing.TB) (cases []ruleCase) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c := ruleCase{name: filepath.Base(path), files: map[string]string{}}
		for _, file := range archive.Files {
			c.files[file.Name] = string(file.Data)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

// changedLines is a diff without headers or context.
func changedLines(t *testing.T, before, after string) (out string) {
	t.Helper()
	diff, err := udiff.ToUnified("", "", before, udiff.Lines(before, after), 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.SplitAfter(diff, "\n")[min(2, len(diff)):] {
		if !strings.HasPrefix(line, "@@") {
			out += line
		}
	}
	return out
}

func TestRules(t *testing.T) {
	for _, c := range readCases(t) {
		t.Run(c.name, func(t *testing.T) {
			rules, err := load(c.files["rules.yaml"], c.files)
			if err != nil {
				t.Fatal(err)
			}
			var log strings.Builder
			options := postrender.Options{Release: "shop", Namespace: "prod", Log: &log, Explain: true}
			in := "---\n" + c.files["in.yaml"]
			out, err := run(rules, options, in)
			if want, fails := c.files["error"]; fails || err != nil {
				if err == nil || err.Error()+"\n" != want {
					t.Fatalf(" got %v\nwant %s", err, want)
				}
				return
			}
			if got := changedLines(t, in, out); got != c.files["diff"] {
				t.Errorf("got:\n%s\n%s", got, cmp.Diff(c.files["diff"], got))
			}
			if want, given := c.files["log"]; given && log.String() != want {
				t.Errorf("got:\n%s\n%s", log.String(), cmp.Diff(want, log.String()))
			}
			if again, err := run(rules, options, out); !strings.Contains(c.files["rules.yaml"], "jsonPatch") && again != out {
				t.Errorf("the second pass: %v %s", err, cmp.Diff(out, again))
			}
		})
	}
}

func TestMatch(t *testing.T) {
	const in = `# Source: shop/charts/db/templates/app.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  labels: {tier: web, app.kubernetes.io/name: api}
spec: {replicas: 3, paused: no, mode: 0440, none: , list: [{name: a}, {name: b}]}
---
apiVersion: v1
kind: Service
metadata:
  name: api-canary
  namespace: other
  annotations: {helm.sh/hook: test, postrenderer.helm.sh/postrender-filename: shop/templates/svc.yaml}
`
	for match, want := range map[string]string{
		`{}`:                               "DS",
		`{kind: [Job, Service]}`:           "S",
		`{group: apps}`:                    "D",
		`{group: ""}`:                      "S",
		`{group: core}`:                    "S",
		`{name: "*-canary"}`:               "S",
		`{name: api, kind: Service}`:       "",
		`{namespace: prod}`:                "D",
		`{release: sh*}`:                   "DS",
		`{release: other}`:                 "",
		`{source: "*/charts/db/*"}`:        "D",
		`{source: templates/svc.yaml}`:     "S",
		`{hook: true}`:                     "S",
		`{hook: false}`:                    "D",
		`{labels: "tier in (web, api)"}`:   "D",
		`{labels: "!tier"}`:                "S",
		`{annotations: helm.sh/hook=test}`: "S",
		`{fields: [{key: .spec.replicas, operator: In, values: [3]}]}`:                                "D",
		`{fields: [{key: spec.replicas, operator: NotIn, values: ["3"]}]}`:                            "S",
		`{fields: [{key: spec.paused, operator: In, values: [false]}]}`:                               "D",
		`{fields: [{key: spec.mode, operator: In, values: [288]}]}`:                                   "D",
		`{fields: [{key: spec.none, operator: DoesNotExist}]}`:                                        "DS",
		`{fields: [{key: "spec.list[1].name", operator: In, values: [b]}]}`:                           "D",
		`{fields: [{key: spec.list.2, operator: Exists}]}`:                                            "",
		`{fields: [{key: metadata.labels.app.kubernetes.io/name, operator: Exists}]}`:                 "D",
		`{fields: [{key: 'metadata.labels["app.kubernetes.io/name"]', operator: In, values: [api]}]}`: "D",
	} {
		rules, err := load("rules: [{labels: {hit: x}, match: "+match+"}]", nil)
		if err != nil {
			t.Fatal(err)
		}
		out, err := run(rules, postrender.Options{Release: "shop", Namespace: "prod"}, in)
		got := ""
		for i, doc := range strings.Split(out, "---")[1:] {
			if strings.Contains(doc, "hit") {
				got += "DS"[i : i+1]
			}
		}
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", match, got, err, want)
		}
	}
	for match, want := range map[string]string{"{release: a}": "pass --release", "{namespace: a}": "pass --namespace"} {
		rules, _ := load("rules: [{labels: {hit: x}, exclude: "+match+"}]", nil)
		if _, err := run(rules, postrender.Options{}, in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", match, err)
		}
	}
}
