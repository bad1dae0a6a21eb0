package krmfn_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/krmfn"
	"github.com/helm-stamp/helm-stamp/postrender"
)

const header = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n"

func parse(t *testing.T, text string) *krmfn.List {
	t.Helper()
	list, err := krmfn.ParseList([]byte(text))
	if err != nil || list == nil {
		t.Fatalf("no ResourceList (%v) in:\n%s", err, text)
	}
	return list
}

func renderer(t *testing.T, rules string) *postrender.Renderer {
	t.Helper()
	loaded, err := postrender.Loader{ReadFile: func(string) ([]byte, error) { return []byte(rules), nil }}.Load("rules")
	if err != nil {
		t.Fatal(err)
	}
	r, err := postrender.New(loaded, postrender.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestOnlyAResourceListIsOne(t *testing.T) {
	for text, want := range map[string]bool{
		header:                            true,
		"# why\n---\n" + header + "---\n": true,
		strings.Replace(header, "v1", "v1alpha1", 1):                          true,
		`{"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList"}`:   true,
		"apiVersion: example.com/v1\nkind: ResourceList\n":                    false,
		"kind: ConfigMap\ndata:\n  a: config.kubernetes.io/v1 ResourceList\n": false,
		header + "---\nkind: A\n":                                             false,
	} {
		if list, err := krmfn.ParseList([]byte(text)); err != nil || (list != nil) != want {
			t.Errorf("%q: got %v, %v", text, list, err)
		}
	}
}

func TestNothingInAFunctionConfigIsIgnored(t *testing.T) {
	const rules = "apiVersion: helm-stamp/v1, kind: Rules"
	for config, want := range map[string]string{
		"{apiVersion: v1, kind: ConfigMap, data: {a: b}}":    `has apiVersion "v1" and kind "ConfigMap"`,
		"{apiVersion: helm-stamp/v2, kind: Rules, spec: {}}": "it must have helm-stamp/v1 and Rules",
		"[a]":                                    "it must have helm-stamp/v1 and Rules",
		"{" + rules + ", labels: {a: b}}":        `unknown key "labels"; the rules go under spec`,
		"{" + rules + "}":                        "needs a spec",
		"{" + rules + ", spec: {crds: upgrade}}": "crds acts only when helm-stamp runs Helm",
	} {
		_, err := parse(t, header+"functionConfig: "+config).Rules()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", config, err, want)
		}
	}
}

func TestBookkeepingIsHiddenAndKept(t *testing.T) {
	const in = header + `items:
- apiVersion: v1 # kept
  kind: A
  metadata:
    name: a
    annotations:
      own: x
      internal.config.kubernetes.io/path: 'a.yaml'
      config.k8s.io/id: '1'
- apiVersion: kpt.dev/v1
  kind: Kptfile
  metadata:
    annotations:
      config.kubernetes.io/local-config: "true"
`
	const rules = `rules:
- match: {annotations: config.k8s.io/id}
  labels: {saw: bookkeeping}
- jsonPatch:
  - {op: test, path: /metadata/annotations, value: {own: x}}
  - {op: replace, path: /metadata/annotations, value: {own: z}}
`
	got, err := parse(t, in).Run(renderer(t, rules))
	if diff := cmp.Diff(strings.Replace(in, "own: x", "own: z", 1), string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAFailureNamesItsItemInTheResults(t *testing.T) {
	const in = header + `items:
- {apiVersion: v1, kind: A, metadata: {name: a}}
- apiVersion: v1
  kind: B
  metadata:
    name: b
    namespace: shop
    labels: [x]
    annotations: {internal.config.kubernetes.io/path: b.yaml, internal.config.kubernetes.io/index: '2'}
`
	const results = `results:
  - message: "B/b: metadata.labels is a list; it must be a map"
    severity: error
    resourceRef:
      apiVersion: v1
      kind: B
      name: b
      namespace: shop
    file:
      path: b.yaml
      index: 2
`
	list := parse(t, in)
	_, failure := list.Run(renderer(t, "labels: {a: b}"))
	if failure == nil {
		t.Fatal("the run passed")
	}
	got, err := list.Failed(failure)
	if diff := cmp.Diff(in+results, string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
