package postrender_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-stamp/helm-stamp/postrender"
)

func rendererOf(t *testing.T, rules string, log *strings.Builder) *postrender.Renderer {
	t.Helper()
	renderer, err := postrender.New(mustLoad(t, rules), postrender.Options{Release: "shop", Log: log})
	if err != nil {
		t.Fatal(err)
	}
	return renderer
}

func TestCheckHooks(t *testing.T) {
	const hook = "{apiVersion: v1, kind: Pod, metadata: {name: migrate, annotations: {helm.sh/hook: '%s'}}, spec: {containers: [{image: nginx}]}}"
	const stops, passes, doesNotRender = "stops", "passes", "does not render"
	for rule, want := range map[string]string{
		"{images: [{name: nginx, newTag: x}]}":                    stops,
		"{patch: {spec: {priority: 1}}}":                          stops,
		"{patch: {$patch: delete}}":                               stops,
		"{pods: {default: {priority: 1}}}":                        stops,
		"{containers: {append: {args: [a]}}}":                     stops,
		"{allowedRegistries: [quay.io]}":                          stops,
		"{match: {kind: Pod}, deny: no pods}":                     stops,
		"{allowedRegistries: [docker.io]}":                        passes,
		"{images: [{name: redis, newTag: x}], podLabels: {a: b}}": passes,
		"{podLabels: {a: b}, checksums: true}":                    doesNotRender,
		"{deny: x, exclude: [{name: a}, {hook: true}]}":           doesNotRender,
		"{deny: x, match: {hook: false}}":                         doesNotRender,
		"{deny: x, match: {release: other}}":                      doesNotRender,
	} {
		for events, isTest := range map[string]bool{"pre-upgrade": false, "test,pre-install": false, "test": true, "test-success": true} {
			var log strings.Builder
			got := doesNotRender
			err := rendererOf(t, "rules: ["+rule+"]", &log).CheckHooks(func() ([]byte, error) {
				got = passes
				return fmt.Appendf(nil, hook, events), nil
			})
			report := log.String()
			if err != nil {
				report = err.Error()
			}
			if strings.Contains(report, "Pod/migrate") {
				got = stops
			}
			if got != want || (err != nil) != (want == stops && !isTest) {
				t.Errorf("%s on %s: it %s: %v %s", rule, events, got, err, &log)
			}
		}
	}
}

func TestHelm3CannotAddAHook(t *testing.T) {
	renderer := rendererOf(t, "rules: [{add: {apiVersion: v1, kind: A, metadata: {name: a, annotations: {helm.sh/hook: test}}}}]", &strings.Builder{})
	if err := renderer.CheckHooks(nil); err == nil || !strings.Contains(err.Error(), "adds the hook A/a") {
		t.Error(err)
	}
}

func TestCRDsGoApartFromTheRelease(t *testing.T) {
	const crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.com}}"
	const rules = "crds: %s\nlabels: {a: b}\nrules:\n- add: {apiVersion: v1, kind: Added, metadata: {name: a}}\n- {match: {name: %s}, patch: {patched: true}}"
	for _, c := range []struct {
		policy, target          string
		passesAlone, passesRest bool
	}{
		{policy: "upgrade", target: "as.example.com", passesAlone: true, passesRest: true},
		{policy: "upgrade", target: "typos.example.com", passesAlone: true},
		{policy: "upgrade", target: "api"},
		{policy: "install", target: "as.example.com", passesRest: true},
	} {
		renderer := rendererOf(t, fmt.Sprintf(rules, c.policy, c.target), &strings.Builder{})
		out, rest, err := renderer.RunCRDs(bytes.NewBufferString(crd))
		if err != nil {
			t.Fatal(err)
		}
		if text := out.String(); !strings.Contains(text, "a: b") || strings.Contains(text, "Added") || strings.Contains(text, "patched") != c.passesRest {
			t.Errorf("%+v:\n%s", c, text)
		}
		_, aloneErr := renderer.Run(&bytes.Buffer{})
		_, restErr := rest.Run(&bytes.Buffer{})
		if (aloneErr == nil) != c.passesAlone || (restErr == nil) != c.passesRest {
			t.Errorf("%+v: alone %v; the rest %v", c, aloneErr, restErr)
		}
	}
}

func TestErrorsHaveFields(t *testing.T) {
	const in = "---\n# Source: c/templates/t.yaml\napiVersion: v1\nkind: A\nmetadata:\n  name: x\n  labels: [a]\n"
	for rules, line := range map[string]int{"labels: {a: b}": 7, "rules: [{labels: {a: b}}]": 7, "rules: [{deny: never}]": 3} {
		_, err := run(mustLoad(t, rules), postrender.Options{}, in)
		located, ok := errors.AsType[*postrender.Error](err)
		if !ok || located.Template != "c/templates/t.yaml" || located.Object != "A/x" || located.Line != line {
			t.Errorf("%s: %#v", rules, err)
		}
	}
}

func TestAnAddedObjectComesOnceUnderOtherStamps(t *testing.T) {
	const rules = `rules:
- labels: {early: x}
- add: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: a, envFrom: [{secretRef: {name: s}}]}]}}
- {checksums: true, images: [{newRegistry: a.test}]}
`
	first := stamp(t, mustLoad(t, rules+"labels: {pass: one}"), "{apiVersion: v1, kind: Secret, metadata: {name: s}}")
	second := stamp(t, mustLoad(t, rules+"labels: {pass: two}"), first)
	if diff := cmp.Diff(strings.ReplaceAll(first, "pass: one", "pass: two"), second); diff != "" || strings.Count(second, "kind: Pod") != 1 {
		t.Error(diff, second)
	}
}

func TestListImages(t *testing.T) {
	uses, err := postrender.ListImages([]byte(`# Source: c/templates/t.yaml
apiVersion: v1
kind: Pod
metadata: {name: p, namespace: prod}
spec:
  containers:
    - {name: main, image: "nginx:1", args: ["--image=a/b:2", "--image=nginx:1"]}
---
{apiVersion: v1, kind: ConfigMap, data: {hub: docker.io/istio}}
---
{apiVersion: v1, kind: Pod, spec: {containers: [{image: auto}]}}
`))
	use := func(image, container, path string) postrender.ImageUse {
		return postrender.ImageUse{Image: image, Template: "c/templates/t.yaml", Kind: "Pod", Namespace: "prod", Name: "p", Container: container, Path: path}
	}
	want := []postrender.ImageUse{
		use("a/b:2", "", "spec.containers[0].args[0]"),
		use("nginx:1", "main", "spec.containers[0].image"),
		use("nginx:1", "", "spec.containers[0].args[1]"),
	}
	if diff := cmp.Diff(want, uses); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if diff := cmp.Diff([]string{"a/b:2", "nginx:1"}, postrender.ImageNames(uses)); diff != "" {
		t.Error(diff)
	}
}

// The index of selectors must find each one that Kubernetes' own matching shows to break.
func TestPodLabelsBreakNoSelector(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	refused := 0
	for range 1000 {
		before := labels.Set{pick("a", "b"): pick("p", "q"), "c": "p"}
		added := labels.Set{pick("a", "b"): pick("p", "q")}
		in := fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {labels: {%s}}}\n", strings.ReplaceAll(before.String(), "=", ": "))
		breaks := false
		for range 2 {
			var expressions, terms []string
			for range 1 + random.IntN(2) {
				key, value, operator := pick("a", "b", "c"), pick("p", "q"), pick("In", "NotIn", "Exists", "DoesNotExist")
				expressions = append(expressions, fmt.Sprintf("{key: %s, operator: %s, values: [%s]}", key, operator, value))
				terms = append(terms, map[string]string{"In": key + "=" + value, "NotIn": key + "!=" + value, "Exists": key, "DoesNotExist": "!" + key}[operator])
			}
			selector, err := labels.Parse(strings.Join(terms, ","))
			if err != nil {
				t.Fatal(err)
			}
			namespace := pick("prod", "prod", "far")
			breaks = breaks || namespace == "prod" && selector.Matches(before) && !selector.Matches(labels.Merge(before, added))
			in += fmt.Sprintf("---\n{apiVersion: v1, kind: A, metadata: {namespace: %s}, spec: {selector: {matchExpressions: [%s]}}}\n", namespace, strings.Join(expressions, ", "))
		}
		rules := postrender.Rules{Rules: []postrender.Rule{{PodLabels: postrender.Labels(added)}}}
		_, err := run(rules, postrender.Options{Namespace: "prod"}, in)
		if (err != nil) != breaks {
			t.Fatalf("%v: got %v\n%s", added, err, in)
		}
		if breaks {
			refused++
		}
	}
	if refused < 50 {
		t.Errorf("only %d were refused", refused)
	}
}
