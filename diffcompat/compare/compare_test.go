package compare_test

import (
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

const changed = "books, a, ConfigMap (v1) has changed:\n"

// longData is enough for a document to be compared by its head and the text of its tail.
var longData = "data:\n  long: " + strings.Repeat("x", 600) + "\n"

func hook(events, value string) string {
	return configMap("  annotations: {helm.sh/hook: " + events + "}\ndata:\n  k: " + value + "\n")
}

func volatile(run string) string {
	return "  annotations:\n    helm-stamp/volatile: run\n    run: " + run + "\n"
}

func TestNoChange(t *testing.T) {
	for name, c := range map[string][2]string{
		"style and order":      {configMap("data: {a: x, b: 'z'}\n"), configMap("data:\n    b: z # why\n    a: \"x\"\n")},
		"source":               {"# Source: a\n" + configMap("")[4:], "# Source: b\n" + configMap("")[4:]},
		"YAML 1.1":             {configMap("x: [yes, 0440, 1e3]\n"), configMap("x: [true, 288, 1000]\n")},
		"blank lines":          {configMap("data:\n  k: |\n    v\n\n\n"), configMap("data:\n  k: |\n    v")},
		"CRLF":                 {strings.ReplaceAll(configMap("data:\n  k: |\n    v\n"), "\n", "\r\n"), configMap("data:\n  k: |\n    v\n")},
		"empty annotations":    {configMap("  annotations: {}\n  labels:\n"), configMap("")},
		"stringData":           {secret("data: {a: eA==, b: eA==}\nstringData: {b: z}\n"), secret("data: {b: eg==}\nstringData: {a: x}\n")},
		"unwrapped List":       {configMap("") + secret(""), list(secret(""), configMap(""))},
		"typed List":           {configMap(""), "apiVersion: v1\nkind: ConfigMapList\nitems: [{metadata: {name: a}}]\n"},
		"kept":                 {configMap("  annotations: {helm.sh/resource-policy: keep}\n"), ""},
		"a kept item":          {list(configMap("  annotations: {helm.sh/resource-policy: keep}\n")), ""},
		"tests":                {hook("test", "a"), hook("test-success", "b")},
		"volatile":             {configMap(volatile("one")), configMap(volatile("two"))},
		"volatile, long":       {configMap(volatile("one") + longData), configMap(volatile("two") + longData)},
		"volatile on one side": {configMap(volatile("one")), configMap("  annotations: {run: two}\n")},
	} {
		t.Run(name, func(t *testing.T) { expect(t, edits(t, c[0], c[1], compare.Options{}), "") })
	}
}

func TestChanges(t *testing.T) {
	accessList := func(owner string) string { return object("AccessList", "a", "spec:\n  owner: "+owner+"\n") }
	const oneToTwo = "-   k: one\n+   k: two\n"
	for name, c := range map[string]struct {
		deployed, next string
		options        compare.Options
		want           string
	}{
		"a kind that ends in List": {
			deployed: accessList("ann"), next: accessList("bob"),
			want: "books, a, AccessList (v1) has changed:\n-   owner: ann\n+   owner: bob\n",
		},
		"two hooks of one name": {
			deployed: hook("pre-install", "x") + hook("pre-upgrade", "one"),
			next:     hook("pre-upgrade", "two") + hook("'pre-install'", "x"),
			want:     changed + oneToTwo,
		},
		"a hook and an object of one name": {
			deployed: configMap("data:\n  k: one\n") + hook("pre-upgrade", "x"),
			next:     hook("pre-upgrade", "z") + configMap("data:\n  k: two\n"),
			want:     changed + "-   k: x\n+   k: z\n" + changed + oneToTwo,
		},
		"a test that a deploy runs too": {
			deployed: hook("'test,pre-upgrade'", "one"), next: hook("'test,pre-upgrade'", "two"), want: changed + oneToTwo,
		},
		"Helm takes no item of a List for a hook": {
			deployed: list(hook("test", "one")), next: list(hook("test", "two")), want: changed + oneToTwo,
		},
		"CRLF and a comment on the separator": {
			deployed: secret("") + configMap("data:\n  k: one\n"),
			next:     strings.ReplaceAll(secret("")+"--- # note"+configMap("data:\n  k: two\n")[3:], "\n", "\r\n"),
			want:     changed + oneToTwo,
		},
		"a final newline, normalised": {
			deployed: configMap("data:\n  k: |\n    v\n"), next: configMap("data:\n  k: |-\n    v\n"),
			options: compare.Options{Normalize: true},
			want:    changed + "-   k: |\n-     v\n+   k: v\n",
		},
		"blank lines that a scalar keeps": {
			deployed: configMap("data:\n  k: |+\n    v\n\n"), next: configMap("data:\n  k: |+\n    v\n\n\n"),
			want: changed + "+ \n",
		},
		"a space at the very end": {
			deployed: configMap("data:\n  k: |\n    v\n"), next: configMap("data:\n  k: |\n    v \n"),
			want: changed + "-     v\n+     v \n",
		},
		"an anchor above a long tail": {
			deployed: configMap("  labels: {a: &x one, b: two, a: one}\n" + longData + "  k: *x\n"),
			next:     configMap("  labels: {a: one, b: &x two}\n" + longData + "  k: *x\n"),
			options:  compare.Options{Normalize: true},
			want:     changed + oneToTwo,
		},
		"a volatile annotation that is now a stamp": {
			deployed: configMap(volatile("one") + longData), next: configMap(volatile("two") + longData),
			options: compare.Options{Stamped: []string{"run"}},
			want:    changed + "-     run: one\n+     run: two\n",
		},
		"a base name": {
			deployed: object("ConfigMap", "a-1", "  annotations: {helm-diff/base-name: a}\n"),
			next:     object("ConfigMap", "a-2", "  annotations: {helm-diff/base-name: a}\n"),
			want:     changed + "-   name: a-1\n+   name: a-2\n",
		},
		"the closest rename": {
			deployed: configMap("x: 1\n"), next: object("ConfigMap", "b", "x: 2\n") + object("ConfigMap", "c", "x: 1\n"),
			options: compare.Options{FindRenames: 0.9},
			want: changed + "-   name: a\n+   name: c\n" +
				"books, b, ConfigMap (v1) has been added:\n- \n+ apiVersion: v1\n+ kind: ConfigMap\n+ metadata:\n+   name: b\n+ x: 2\n",
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, edits(t, c.deployed, c.next, c.options), c.want) })
	}
}

func TestVolatileNeverShows(t *testing.T) {
	deployed := configMap(volatile("one")+"x: 1\n") + object("Service", "a", volatile("one")) + secret(volatile("one"))
	next := configMap(volatile("two")+"x: 2\n") + list(object("Pod", "a", volatile("two"))) + secret(volatile("two")+"type: x\n")
	for _, f := range []compare.Format{whole, {Output: "structured"}} {
		got := report(t, deployed, next, compare.Options{}, f)
		if !strings.Contains(got, "Pod") || strings.Contains(got, "run") || strings.Contains(got, "annotations") {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestPending(t *testing.T) {
	same, edited := object("Service", "a", ""), secret(volatile("two")+"stringData: {k: new}\n")
	result := streams(t, same+secret("")+object("Pod", "gone", ""), same+edited+hook("pre-upgrade", "x")+list(object("Pod", "b", "")), compare.Options{})
	var got string
	for _, o := range result.Pending() {
		got += "---\n" + string(o.Text)
	}
	expect(t, got, edited+object("Pod", "b", ""))
}

func TestParseErrorQuotesNothing(t *testing.T) {
	for _, fault := range []string{"k: hunter2: x", "k: *hunter2", "k: \"hunter2", "k: [hunter2"} {
		bad := []byte(secret("stringData:\n  " + fault + "\n"))
		for prefix, sides := range map[string][2][]byte{"Secret/a, line": {nil, bad}, "reading the deployed release: Secret/a, line": {bad, nil}} {
			_, err := compare.Streams(sides[0], sides[1], compare.Options{})
			if err == nil || !strings.HasPrefix(err.Error(), prefix) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: got %v", fault, err)
			}
		}
	}
}
