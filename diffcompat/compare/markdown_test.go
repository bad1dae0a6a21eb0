package compare_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

func deployment(name, annotations, spec string) string {
	return object("Deployment", name, "spec:\n"+spec+"  template:\n    metadata:\n      annotations: {"+annotations+"}\n"+
		"    spec:\n      containers:\n      - {name: app, image: 'shop:1'}\n")
}

func TestMarkdown(t *testing.T) {
	deployed := deployment("api", "", "") + deployment("worker", "checksum/config: abc", "") +
		object("Pod", "old", "") + object("PersistentVolumeClaim", "data", "")
	next := strings.Replace(deployment("api", "", ""), "shop:1", "shop:2", 1) + deployment("worker", "checksum/config: def", "") +
		object("Service", "new", "  namespace: edge\n")
	f := compare.Format{Output: "markdown", Explain: []string{"rule 1: changed"}}
	expect(t, report(t, deployed, next, compare.Options{Release: "shop"}, f), strings.ReplaceAll(`### 'books/shop': 1 to add, 2 to change, 2 to remove

**Removed**

- 'PersistentVolumeClaim/data': **its data may be deleted**
- 'Pod/old'

**Images**

- 'shop:1' → 'shop:2' in 'Deployment/api'

**Pods that restart**

- 'Deployment/api' (image)
- 'Deployment/worker' (checksum)

**Changed**

<details><summary><b><code>Deployment/api</code></b>: <code>spec.template.spec.containers[name=app].image</code> <code>shop:1</code> → <code>shop:2</code></summary>

'''diff
@@ spec.template.spec.containers[name=app].image @@
  name: app
- image: shop:1
+ image: shop:2
'''

</details>

**Added**

<details><summary><b><code>Service/new (edge)</code></b></summary>

'''diff
+ apiVersion: v1
+ kind: Service
+ metadata:
+   name: new
+   namespace: edge
'''

</details>

<details><summary>What the rules did</summary>

'''text
rule 1: changed
'''

</details>

`, "'", "`"))
}

func TestUnchangedReleaseIsOneLine(t *testing.T) {
	expect(t, report(t, configMap(""), configMap(""), compare.Options{Release: "shop"}, markdown), "**`books/shop`**: no changes\n\n")
}

func TestVersionBumpStandsOnce(t *testing.T) {
	release := func(version, replicas string) string {
		labels := "  labels: {helm.sh/chart: shop-" + version + ", app.kubernetes.io/version: " + version + "}\n"
		docs := object("StatefulSet", "db", labels+"spec: {replicas: "+replicas+"}\n")
		for i := range 99 {
			docs += object(fmt.Sprint("Kind", i%12), fmt.Sprint("a-rather-long-name-", i), labels)
		}
		return docs
	}
	got := report(t, release("1.0.0", "1"), release("1.1.0", "3"), compare.Options{}, markdown)
	expectText(t, got, "<b>100 objects</b>", "<code>spec.replicas</code> <code>1</code> → <code>3</code></summary>")
	if len(got) > 2000 || strings.Count(got, "+ helm.sh/chart") != 1 {
		t.Errorf("%d bytes:\n%s", len(got), got)
	}
}

func TestMarkdownOfValues(t *testing.T) {
	bigJSON := "{" + numbered(`"panel%d": {"title": "some text", "width": 12}, `, 1200) + `"refresh": "VALUE"}`
	for name, c := range map[string]struct {
		shape string
		want  []string
	}{
		"one line of JSON": {"k: '" + bigJSON + "'", []string{"@@ k.refresh @@\n- refresh: one\n+ refresh: two\n"}},
		"in many items":    {"k: [" + numbered("{id: %d, v: VALUE}, ", 9) + "]", []string{"@@ k[*].v @@ 9 times\n- v: one\n+ v: two\n```"}},
		"YAML in JSON":     {`k: '{"in": "a:\n  b: VALUE\n"}'`, []string{"@@ k.in.a.b @@"}},
		"a comment too":    {"k: |\n  # VALUE\n  a: VALUE\n", []string{"@@ k.a @@", "+   # two"}},
		"repeated keys":    {"k: |\n  a: VALUE\n  a: x-VALUE\n", []string{"+   a: two", "+   a: x-two"}},
		"a script":         {"k: |\n" + numbered("  echo %d\n", 50) + "  run VALUE\n", []string{"  …\n    echo 48\n    echo 49\n-   run one\n"}},
		"a long line":      {"k: " + strings.Repeat("é", 9000) + "VALUE" + strings.Repeat("ü", 9000), []string{"+ …éé", "étwoü", "ü…\n"}},
		"a hidden letter":  {`k: "VALUE\r\u202e"`, []string{`two\r\u202e`}},
		"a checksum":       {"  annotations: {checksum/a: VALUE}", []string{`@@ metadata.annotations["checksum/a"] @@`, "!two"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := report(t, configMap(fill(c.shape, "one")), configMap(fill(c.shape, "two")), compare.Options{}, markdown)
			expectText(t, got, c.want...)
			if len(got) > 1000 {
				t.Errorf("%d bytes", len(got))
			}
		})
	}
}

func TestMarkdownMissesNoKindOfChange(t *testing.T) {
	for _, c := range [][3]string{
		{"x: 1", "x: '1'", `+ x: "1"`},
		{"x: true", "x: 'yes'", `+ x: "yes"`},
		{"x: ''", "x: null", "- x: \"\"\n+ x: null"},
		{`x: "a\nb"`, `x: "a\nb\n"`, `+ "a\nb\n"`},
		{"x: [a, c]", "x: [a, b, c]", "+   - b"},
		{"x: [{name: a}, {name: b}]", "x: [{name: b}, {name: a}]", "@@ x @@"},
		{"x: [{name: a}]", "x: []", "@@ x[name=a] @@\n- - name: a"},
		{"x: {}", "x: []", "- x: {}\n+ x: []"},
	} {
		expectText(t, report(t, configMap(c[0]), configMap(c[1]), compare.Options{}, markdown), c[2])
	}
}

func TestRestarts(t *testing.T) {
	restarts := func(spec string, o compare.Options) bool {
		got := report(t, deployment("a", "checksum/a: abc", spec)+configMap(""), deployment("a", "checksum/a: def", spec), o, markdown)
		expectText(t, got, "!abc", "!def")
		return strings.Contains(got, "restart**\n\n- `Deployment/a`")
	}
	for spec, want := range map[string]bool{"": true, "  replicas: 0\n": false, "  paused: true\n": false, "  updateStrategy: {type: OnDelete}\n": false} {
		if restarts(spec, compare.Options{}) != want {
			t.Errorf("with %q, a restart is not %t", spec, want)
		}
	}
	if !restarts("", compare.Options{Ignore: paths("spec.template.metadata")}) {
		t.Error("an ignored field is deployed with the other change, and restarts the pods")
	}
	expectText(t, report(t, deployment("a", "", "  replicas: 1\n"), deployment("a", "", "  replicas: 2\n"), compare.Options{}, markdown), "!restart")
	expectText(t, report(t, "", deployment("a", "checksum/a: abc", ""), compare.Options{}, markdown), "!abc", "!restart", "New: `shop:1`")
}

func TestMoveToAMirrorStandsOnce(t *testing.T) {
	pods := func(registry, tag string) string {
		return numbered(object("Pod", "p%[1]d", "image: "+registry+"/team/app%[1]d:1\n"), 5) + object("Pod", "z", "image: "+registry+"/z:"+tag+"\n")
	}
	got := report(t, pods("quay.io", "1"), pods("mirror.test/quay", "2"), compare.Options{}, markdown)
	expectText(t, got,
		"**Images**\n\n- `quay.io/z:1` → `mirror.test/quay/z:2` in `Pod/z`\n- 5 images move from `quay.io/…` to `mirror.test/quay/…` in `Pod/p0`",
		"- image: quay.io/…\n+ image: mirror.test/quay/…\n", "!app3")
}

func TestMasksAreNotShared(t *testing.T) {
	secrets := func(value string) string {
		return strings.ReplaceAll(numbered(object("Secret", "s%d", "stringData: {k: VALUE}\n"), 4), "VALUE", value)
	}
	expectText(t, report(t, secrets("one"), secrets("two"), compare.Options{}, markdown), "!Shared", "Secret/s3")
}

func TestMarkdownSuppresses(t *testing.T) {
	const shape = "data:\n  token: '{\"a\": \"VALUE\"}'\n  z: z-VALUE\n"
	deployed, next := configMap(fill(shape, "one")), configMap(fill(shape, "two"))
	byKind := compare.Options{SuppressKinds: []string{"ConfigMap"}}
	byLine := compare.Options{SuppressLines: []*regexp.Regexp{regexp.MustCompile(`^\s+token:`)}}
	for _, from := range []string{deployed, ""} {
		expectText(t, report(t, from, next, byKind, markdown), "ConfigMap/a", "suppressed", "!two")
		expectText(t, report(t, from, next, byLine, markdown), "z: z-two", "suppressed", "!token", `!a: two`)
	}
}

func TestRewordedCRD(t *testing.T) {
	crd := func(value string) string {
		return object("CustomResourceDefinition", "a", fill(numbered("p%d: {description: text VALUE}\n", 20)+"type: VALUE\n", value))
	}
	expectText(t, report(t, crd("one"), crd("two"), compare.Options{}, markdown), "+ type: two", "20 descriptions", "!text two")
}

func TestMarkdownFitsItsBudget(t *testing.T) {
	deployed := numbered(object("Pod", "gone-%d", ""), 300) + object("Namespace", "shop", "") +
		numbered(object("ConfigMap", "c%[1]d", "k: v%[1]d\n"), 600)
	result := streams(t, deployed, numbered(object("ConfigMap", "c%[1]d", "k: w%[1]d\n"), 600), compare.Options{})
	for _, budget := range []int{0, 20_000, 3000, 500} {
		got := written(t, result, compare.Format{Output: "markdown", MaxBytes: budget})
		if len(got) > compare.MaxMarkdown || budget > 0 && len(got) > budget {
			t.Errorf("%d bytes for a budget of %d", len(got), budget)
		}
		left := 600 - strings.Count(got, "<details>")
		expectText(t, got, "`Namespace/shop`", fmt.Sprintf("%d changed objects. `--output diff` shows", left))
	}

	result = streams(t, "", numbered(object("ConfigMap", "c%d", "k: "+strings.Repeat("x", 190)+"\n"), 60), compare.Options{})
	size := 0
	for range 100 {
		got := written(t, result, compare.Format{Output: "markdown", Title: "some-namespace/some-release", MaxBytes: compare.MarkdownBudget(size)})
		expectText(t, got, "60 to add")
		size += len(got)
	}
	if size > compare.MaxMarkdown {
		t.Errorf("100 large releases take %d bytes", size)
	}
}
