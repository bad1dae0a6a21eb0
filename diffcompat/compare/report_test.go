package compare_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

func TestReportOfNoChange(t *testing.T) {
	for output, want := range map[string]string{
		"diff":       "",
		"simple":     "Plan: 0 to add, 0 to change, 0 to destroy, 0 to change ownership.\n",
		"json":       "[]\n",
		"structured": "[]\n",
		"template":   "[]\n",
	} {
		expect(t, report(t, "", "", compare.Options{}, compare.Format{Output: output}), want)
	}
}

func TestAnyNameIsValidJSON(t *testing.T) {
	for _, name := range []string{"sys:x", `a"b\c`, "a, b (c)", ""} {
		for _, output := range []string{"json", "structured", "template"} {
			text := report(t, "", object("ClusterRole", "'"+name+"'", ""), compare.Options{}, compare.Format{Output: output})
			var got []struct{ Name string }
			if err := json.Unmarshal([]byte(text), &got); err != nil || len(got) != 1 || got[0].Name != name {
				t.Errorf("%s, name %q: %v:\n%s", output, name, err, text)
			}
		}
	}
}

func TestTemplate(t *testing.T) {
	f := compare.Format{Output: "template", Template: "{{range $i, $e := .}}{{.Change}} {{.API}}/{{.Kind}} {{.Namespace}}/{{.Name}}{{if not (last $i $)}}, {{end}}{{end}}"}
	expect(t, report(t, secret(""), configMap(""), compare.Options{}, f), "REMOVE v1/Secret books/a, ADD v1/ConfigMap books/a\n")

	var out strings.Builder
	f.Template = "{{range .}}begun {{.Missing}}{{end}}"
	if err := streams(t, "", configMap(""), compare.Options{}).Write(&out, f); err == nil || out.Len() > 0 {
		t.Errorf("a failing template wrote %q and returned %v", out.String(), err)
	}
}

func TestValidate(t *testing.T) {
	for want, f := range map[string]compare.Format{
		`unknown output "yaml"`:        {Output: "yaml"},
		`function "upper" not defined`: {Output: "template", Template: "{{upper .}}"},
	} {
		if err := f.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSuppressedChangeStillCounts(t *testing.T) {
	o := compare.Options{SuppressLines: []*regexp.Regexp{regexp.MustCompile("^x:")}}
	deployed, next := configMap("x: 1\n"), configMap("x: 2\n")
	if !streams(t, deployed, next, o).Changed() {
		t.Error("no change")
	}
	expect(t, report(t, deployed, next, o, compare.Format{Output: "simple", Color: true}),
		"\x1b[0;94mbooks, a, ConfigMap (v1) has changed, but diff is empty after suppression.\x1b[0m\n"+
			"Plan: 0 to add, 0 to change, 0 to destroy, 0 to change ownership.\n")
	expect(t, report(t, deployed, next, o, compare.Format{Output: "template", Template: "{{(index . 0).Change}}"}), "MODIFY_SUPPRESSED\n")
}

func TestStructuredChanges(t *testing.T) {
	for _, c := range [][3]string{
		{"{}", "{m: {a: 1}, l: [{a: 1}]}", `{"path":"x.l","field":"0","change":"add","newValue":{"a":1}},{"path":"x.m","field":"a","change":"add","newValue":1}`},
		{"{m: {a: 1}}", "{}", `{"path":"x","field":"m","change":"remove","oldValue":{"a":1}}`},
		{"[{a: 1}, 2]", "[{a: false}]", `{"path":"x[0]","field":"a","change":"replace","oldValue":1,"newValue":false},{"path":"x","field":"1","change":"remove","oldValue":2}`},
		{"1", "null", `{"field":"x","change":"remove","oldValue":1}`},
		// helm-diff leaves out the first of these, and fails on the second.
		{"{}", "{emptyDir: {}}", `{"path":"x","field":"emptyDir","change":"add","newValue":{}}`},
		{"[[1]]", "[[2]]", `{"path":"x[0]","field":"0","change":"replace","oldValue":1,"newValue":2}`},
	} {
		text := report(t, configMap("x: "+c[0]), configMap("x: "+c[1]), compare.Options{}, compare.Format{Output: "structured"})
		_, got, _ := strings.Cut(strings.Join(strings.Fields(text), ""), `"changes":`)
		expect(t, got, "["+c[2]+"]}]")
	}
}
