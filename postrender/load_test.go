package postrender_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/yamltest"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// environment is a list of NAME=VALUE.
type environment []string

func (e environment) Lookup(name string) (string, bool) {
	for _, line := range e {
		if value, found := strings.CutPrefix(line, name+"="); found {
			return value, true
		}
	}
	return "", false
}

func load(text string, files map[string]string) (postrender.Rules, error) {
	return postrender.Loader{
		LookupEnv: environment{"OWNER=ann", "EMPTY=", "TRICKY=a: b\nc: ${OWNER}"}.Lookup,
		Release:   "shop",
		Namespace: "prod",
		ReadFile: func(path string) ([]byte, error) {
			if path == "r.yaml" {
				return []byte(text), nil
			}
			if text, ok := files[filepath.ToSlash(path)]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		},
	}.Load("r.yaml")
}

func mustLoad(t testing.TB, text string) postrender.Rules {
	t.Helper()
	rules, err := load(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestValuesAreText(t *testing.T) {
	rules, err := load("\ufeffannotations:\r\n  on: on\r\n  b: 0123\r\n  c: 1.20\r\n  d: null\r\n  e:\r\n"+
		"  f: ${OWNER}-${NONE:-x}-${EMPTY:-y}${EMPTY:-}\r\n  g: $$5 $${OWNER} $HOME $(A) $\r\n  h: ${TRICKY}\r\n", nil)
	want := postrender.Annotations{"on": "on", "b": "0123", "c": "1.20", "d": "null", "e": "", "f": "ann-x-y", "g": "$5 ${OWNER} $HOME $(A) $", "h": "a: b\nc: ${OWNER}"}
	if diff := cmp.Diff(want, rules.Annotations); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestVariablesStayTextInPatches(t *testing.T) {
	for _, patch := range []string{`{data: {k: "${TRICKY}"}}`, "|\n    data:\n      k: ${TRICKY}"} {
		rules, err := load("rules:\n- patch: "+patch+"\n", nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := yamltest.Get(objects(t, stamp(t, rules, "apiVersion: v1\nkind: A\n"))[0], "data", "k"); got != "a: b\nc: ${OWNER}" {
			t.Errorf("%s gave %q", patch, got)
		}
	}
}

func TestTagGivesAVariableItsType(t *testing.T) {
	rules, err := load(`rules: [{patch: {a: !!int "${NONE:-2}", b: "${NONE:-2}"}}]`, nil)
	if out := stamp(t, rules, "apiVersion: v1\nkind: A\n"); err != nil || !strings.HasSuffix(out, "a: 2\nb: \"2\"\n") {
		t.Error(err, out)
	}
}

func TestLoadErrors(t *testing.T) {
	for text, want := range map[string]string{
		"rules:\n- podlabels: {a: b}":          `r.yaml:2: unknown key "podlabels"; did you mean "podLabels"?`,
		"\nzebra: 1":                           `r.yaml:2: unknown key "zebra"; it must be one of include, labels, `,
		"labels: {a: b}\nlabels: {c: d}":       `r.yaml:2: key "labels" appears twice`,
		"labels: [a]":                          "r.yaml:1: labels is a list; it must be a map",
		"labels:\n  a: b\n  c: d e":            `r.yaml:3: invalid value for label "c"`,
		"labels:\n  a: ${NONE}":                "r.yaml:2: variable NONE is not set",
		"labels:\n  a: ${A B}":                 "r.yaml:2: malformed variable",
		"ci: maybe":                            "r.yaml:1: ci is a string; it must be a boolean",
		"- a":                                  "r.yaml:1: the file is a list; it must be a map",
		"a: b: c":                              "r.yaml:1: invalid YAML",
		"ci: true\n---\nci: false":             "r.yaml:2: a second document",
		"rules:\n- match:\n    kind:":          "r.yaml:3: kind has no value",
		"rules:\n- match:\n    kind: []":       "r.yaml:3: an empty list matches nothing",
		"rules:\n- match:\n    name: '[a'":     "r.yaml:3: malformed pattern",
		"rules:\n- match:\n    labels: a in b": "r.yaml:3: malformed selector",
		"rules:\n- exclude: {}":                "r.yaml:2: exclude is empty",
		"rules:\n- match:\n    fields:\n    - {key: a..b, operator: Exists}": `r.yaml:4: malformed path "a..b"`,
		"rules:\n- match: {fields: [{key: a, operator: exists}]}":            `did you mean "Exists"?`,
		"rules:\n- match: {fields: [{key: a, operator: In}]}":                "needs values",
		"rules:\n- images:\n  - {name: 'nginx:1', newTag: x}":                `r.yaml:3: invalid name "nginx:1"`,
		"rules:\n- images: [{newTag: x}]":                                    "needs name, registry or container",
		"rules:\n- images: [{name: a, digest: abc}]":                         "invalid digest",
		"rules:\n- images: [{newRegistry: mirror}]":                          "invalid newRegistry",
		"rules:\n- patch: p.yaml":                                            "patchFile names a file",
		"rules:\n- patch: {a: {$patch: drop}}":                               "$patch must be delete, replace or merge",
		"rules:\n- optional: true\n  patchFile: none.yaml":                   "r.yaml:3: file does not exist",
		"rules:\n- jsonPatch: [{op: ad, path: /a, value: 1}]":                "r.yaml:2: jsonPatch: operation 1 needs",
		"rules:\n- jsonPatch: [{op: add, path: a, value: 1}]":                "r.yaml:2: jsonPatch: operation 1 needs",
		"rules:\n- match: {labels: '${EMPTY:-}'}":                            "r.yaml:2: labels is empty",
		"rules:\n- images: [{name: a, newName: b, newTag: '${EMPTY:-}'}]":    "r.yaml:2: newTag is empty",
		"rules:\n- patch: {a: !!int '${OWNER}'}":                             "r.yaml:2: ${OWNER} is not a number",
		"rules:\n- exclude: {kind: 'Job,Pod'}":                               "r.yaml:2: no group or kind is like",
		"labels:\n  a: ${EMPTY}":                                             "r.yaml:2: variable EMPTY is empty; write ${EMPTY:-} to allow that",
		"labels:\n  a: ${release.chart}":                                     "r.yaml:2: malformed variable",
		"crds: upgrde":                                                       `r.yaml:1: unknown value of crds "upgrde"; did you mean "upgrade"?`,
		"diff:\n  ignore:\n  - paths: ['a[']":                                "r.yaml:3: ",
		"diff:\n  mask:\n  - match: {kind: A}":                               "r.yaml:3: paths must name",
		"rules:\n- exclude: [{name: a}, {}]":                                 "r.yaml:2: exclude is empty",
		"rules:\n- exclude: []":                                              "r.yaml:2: an empty list",
		"rules:\n- {match: {kind: service}, deny: x}":                        `r.yaml:2: kind "service" is in the wrong letter case`,
		"rules:\n- deny:":                                                    "r.yaml:2: deny has no value",
		"rules:\n- allowedRegistries: []":                                    "r.yaml:2: an empty list allows no image",
		"rules:\n- allowedRegistries: ['https://a.test']":                    "r.yaml:2: invalid registry",
		"rules:\n- images: [{newRegistry: '{registry}/a'}]":                  "invalid newRegistry",
		"rules:\n- images: [{name: a, newTag: '1@abc'}]":                     "invalid newTag",
		"rules:\n- jsonPatch: [{op: test, path: /a}]":                        "r.yaml:2: jsonPatch: operation 1 needs",
		"rules:\n- patch: {$retainKeys: [a], b: 1}":                          `$retainKeys must list "b"`,
		"rules:\n- pods: {append: {imagePullSecrets: [a]}}":                  "pods.append.imagePullSecrets[0] is a string; it must be a map",
		"rules:\n- pods: {patch: {priority: '${P:-1}'}}":                     "only after !!int",
		"rules:\n- containers: {default: {resources: {request: {}}}}":        `containers.default.resources: unknown field "request"; did you mean "requests"?`,
		"rules:\n- containers: {patch: {resources: {limits: {a: 1MB}}}}":     "resources.limits.a must be a quantity",
		"labels:\n  a:\u00a0b":                                               "r.yaml:2: labels has a no-break space",
		"rules:\n- pods: {}":                                                 "r.yaml:2: pods needs default, append or patch",
		"rules:\n- pods: {patch: {spec: {}}}":                                `pods.patch: leave out "spec"`,
		"rules:\n- pods: {default: {env: []}}":                               "env belongs under containers",
		"rules:\n- pods: {append: {priority: 1}}":                            "pods.append.priority is a number; it must be a list",
		"rules:\n- containers: {patch: {name: a}}":                           "name selects containers",
		"rules:\n- add: [{kind: A}]":                                         "r.yaml:2: add: object 1 needs an apiVersion",
		"rules:\n- add: '# none'":                                            "r.yaml:2: add has no value",
		"rules:\n- add: a.yaml":                                              "addFile names a file",
		"podTemplates:\n- {kind: A, path: spec}":                             "r.yaml:2: a pod template needs a group",
	} {
		if _, err := load(text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

// Rules that load give a stream that Kubernetes reads, or an error.
func FuzzLoad(f *testing.F) {
	cases := readCases(f)
	for _, c := range cases {
		f.Add(c.files["rules.yaml"], c.files["in.yaml"])
	}
	f.Fuzz(func(t *testing.T, text, in string) {
		rules, err := load(text, nil)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "r.yaml:") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		options := postrender.Options{Release: "shop", Namespace: "prod", LookupEnv: environment{}.Lookup, Explain: true}
		out, err := run(rules, options, in)
		if again, _ := run(rules, options, in); again != out {
			t.Fatal(cmp.Diff(out, again))
		}
		if _, readErr := run(postrender.Rules{}, options, out); err == nil && readErr != nil {
			t.Fatalf("%v\n%s", readErr, out)
		}
	})
}
