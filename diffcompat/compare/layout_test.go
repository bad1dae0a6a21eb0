package compare_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/relayout"
)

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestOnlyChangedValuesShow(t *testing.T) {
	old := numbered("line %d\n", 30)
	next := strings.Replace(old, "line 7\n", "seven\n", 1)
	quoted := func(s string) string { return configMap("data:\n  k: " + strconv.Quote(s) + "\n") }
	block := func(header, indent, s string) string {
		return configMap("data:\n  k: " + header + strings.TrimRight(strings.ReplaceAll("\n"+s, "\n", "\n"+indent), " "))
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	const oneLine = "-     line 7\n+     seven\n"
	for name, c := range map[string][3]string{
		"as Helm 4 stores it": {
			configMap("  labels:\n    z: \"\\U0001F600\"\n  namespace: books\nspec:\n  ports:\n  - port: 80\n    name: web\n"),
			configMap("  namespace: books\n  annotations: {}\n  labels:\n    z: 😀\nspec:\n  ports:\n    - port: 81\n      name: web\n"),
			"-     - port: 80\n+     - port: 81\n",
		},
		"comments":       {configMap("# old\nx: 1\nz: 1 # a\n"), configMap("# new\nx: 2\nz: 1 # b\n"), "- x: 1\n+ x: 2\n"},
		"a removed item": {configMap("x:\n- a\n- b\n- c\n"), configMap("x:\n    - a\n    - c\n"), "-     - b\n"},
		"an anchor":      {configMap("x: &a 1\nz: *a\n"), configMap("x: &a 2\nz: *a\n"), "- x: &a 1\n+ x: &a 2\n"},
		"a List":         {configMap("x:   1\nz:   1\n"), list(configMap("x: 2\nz: 1\n")), "- x: 1\n+ x: 2\n"},
		"short strings":  {quoted("a\nb"), quoted("a\nc"), "-   k: \"a\\nb\"\n+   k: \"a\\nc\"\n"},
		"quoted before":  {quoted(old), block("|", "    ", next), oneLine},
		"quoted after":   {block("|", "    ", old), quoted(next), oneLine},
		"both quoted":    {quoted(old), quoted(next), oneLine},
		"kept newlines":  {quoted(old + "\n"), block("|+", "      ", next+"\n"), oneLine},
		"folded":         {quoted(old), block(">", "    ", strings.ReplaceAll(next, "\n", "\n\n")), oneLine},
		"CRs":            {quoted(crlf(old)), quoted(crlf(next)), "-     \"line 7\\r\"\n+     \"seven\\r\"\n"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, edits(t, c[0], c[1], compare.Options{}), changed+c[2]) })
	}
}

func editedAtBothEnds() (deployed, next string) {
	middle := numbered("    line %d\n", 40_000)
	return configMap("data:\n  k: |\n    a\n" + middle + "    b\n"), configMap("data:\n  k: |\n    c\n" + middle + "    d\n")
}

func TestLongDocument(t *testing.T) {
	deployed, next := editedAtBothEnds()
	expect(t, edits(t, deployed, next, compare.Options{}), changed+"-     a\n+     c\n-     b\n+     d\n")
}

func BenchmarkLongDocument(b *testing.B) {
	deployed, next := editedAtBothEnds()
	for b.Loop() {
		if _, err := compare.Streams([]byte(deployed), []byte(next), compare.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestRelayout(t *testing.T) {
	service := object("Service", "a", "spec:\n  ports:\n  - port: 80 # web\n\n\n")
	flowService := object("Service", "a", "spec: {ports: [{port: 80}]}\n")
	crlf := func(doc string) string { return "---\n" + strings.ReplaceAll(doc[4:], "\n", "\r\n") }
	const typedList = "---\napiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n  x: 1\n"
	for name, c := range map[string][3]string{
		"nothing":       {service, "", "---\n"},
		"equal":         {service + configMap("\n"), configMap("") + flowService, configMap("\n") + service},
		"changed":       {service, strings.Replace(flowService, "80", "81", 1), strings.Replace(service, "80", "81", 1)},
		"added":         {service, configMap(volatile("two")) + flowService, configMap("") + service},
		"volatile":      {configMap(volatile("one") + "x: 1\n"), configMap("x: 2\n"), configMap(volatile("one") + "x: 2\n")},
		"empty":         {configMap("x: 1\n"), configMap("  annotations: {}\nx: 2\n"), configMap("x: 2\n")},
		"unwrapped":     {service, list(flowService, configMap("")), service + list(configMap(""))},
		"deployed List": {list(configMap("x: 1\n"), secret(""), flowService), service + configMap("x: 2\n"), list(configMap("x: 2\n"), flowService)},
		"typed List":    {typedList, configMap("x: 2\n"), strings.Replace(typedList, "x: 1", "x: 2", 1)},
		"CRLF": {
			crlf(service) + crlf(configMap("x: 1\n")), service + configMap("x: 2\n"),
			crlf(service) + crlf(configMap("")) + "x: 2\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := relayout.Next([]byte(c[0]), []byte(c[1]), relayout.Options{})
			if err != nil {
				t.Fatal(err)
			}
			expect(t, string(got), c[2])
		})
	}
}
