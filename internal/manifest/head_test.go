package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/internal/yamltest"
)

func TestWhereTheHeadEnds(t *testing.T) {
	const object = "apiVersion: v1\nkind: A\nmetadata:\n  name: a\n"
	const body = "spec:\n- a*\n# note\nstatus: {}\n"
	for head, isCut := range map[string]bool{
		object: true,
		"metadata: # why\n  name: a\nkind: A\napiVersion: v1\n": true,
		"data:\n  a: b\n" + object:                              true,
		object + "  annotations: {run: a && b}\n":               true,
		object + "a: b\n\"kind\": B\n":                          true,
		object + "  labels: &shared {a: b}\n":                   false,
		object + "items: []\n":                                  false,
		object + "  text: \"not closed\n":                       false,
		"apiVersion: v1\nkind: A\n":                             false,
	} {
		parsed, rest := Document{Text: []byte(head + body), Line: 1}.ParseHead(1)
		if (parsed != nil) != isCut || isCut && string(rest) != body {
			t.Errorf("%q leaves %q", head, rest)
		}
	}
}

func stampMetadata(t *testing.T, p *Parsed, value string) string {
	t.Helper()
	o := p.Objects[0]
	label(o)
	o.DropAnnotations("team", "a")
	o.Node = WithFilename(o.Node, value)
	edited, err := p.Edited()
	if err != nil {
		return err.Error()
	}
	return string(edited.Text)
}

// checkHead reports whether text was cut.
func checkHead(t *testing.T, text, value string) bool {
	t.Helper()
	docs, _, err := Split([]byte(text))
	if err != nil || len(docs) == 0 {
		return false
	}
	head, rest := docs[0].ParseHead(1)
	if _, err := yamledit.Parse(docs[0].Text); head == nil || err != nil {
		return false
	}
	whole, err := docs[0].Parse()
	if err != nil || len(whole.Objects) != 1 || whole.Objects[0].String() != head.Objects[0].String() {
		t.Fatalf("the head of %q is %s, but the whole is not: %v", text, head.Objects[0], err)
	}
	if diff := cmp.Diff(stampMetadata(t, whole, value), stampMetadata(t, head, value)+string(rest)); diff != "" {
		t.Fatalf("%q, stamped with %q:\n%s", text, value, diff)
	}
	return true
}

func objectWithBody(g *yamltest.Layouts) string {
	return g.Object() + g.Pick("body: 1\n", "body:\n    a: b\n", "\n  # note\nbody: |\n  x\n", "body: 1\nmetadata:\n  name: z\nmore: 2\n")
}

func TestTheHeadIsEditedAsTheWhole(t *testing.T) {
	const runs = 5000
	cut := 0
	for seed := range uint64(runs) {
		g := yamltest.NewLayouts(seed)
		if checkHead(t, objectWithBody(g), g.Pick(yamltest.Awkward...)) {
			cut++
		}
	}
	if cut < runs/4 {
		t.Errorf("only %d of %d objects were cut", cut, runs)
	}
}

func FuzzHead(f *testing.F) {
	for seed := range uint64(50) {
		f.Add(objectWithBody(yamltest.NewLayouts(seed)), "a\nb\n")
	}
	f.Fuzz(func(t *testing.T, text, value string) { checkHead(t, text, strings.ToValidUTF8(value, "")) })
}
