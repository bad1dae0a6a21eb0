package manifest

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/internal/yamltest"
)

func label(o *Object) {
	o.Node = yamledit.WithPath(o.Node, []string{"metadata", "labels", "team"}, yamledit.NewString("payments"))
}

// outcome is all that a caller can see of an edit.
type outcome struct {
	Text, Error string
	Objects     []string
}

// editAll labels the objects in docs, but deletes those whose number is a set bit of deleted.
func editAll(docs []Document, deleted uint64) outcome {
	var out outcome
	for i, doc := range docs {
		parsed, err := doc.Parse()
		if err != nil {
			return outcome{Error: err.Error()}
		}
		for _, o := range parsed.Objects {
			label(o)
			place := o.Errorf(nil, "%s, hook: %v", o.APIVersion, o.IsHook())
			if deleted>>len(out.Objects)&1 == 1 {
				o.Node = nil
			}
			out.Objects = append(out.Objects, place.Error())
		}
		docs[i], err = parsed.Edited()
		if err != nil {
			return outcome{Error: err.Error()}
		}
	}
	out.Text = string(Join(docs))
	return out
}

func randomList(g *yamltest.Layouts) string {
	list := g.Pick("", "# Source: c/templates/t.yaml\n")
	if g.IntN(4) == 0 {
		items := make([]yamltest.Object, 2+g.IntN(4))
		for i := range items {
			items[i] = yamltest.Object{"apiVersion": "v1", "kind": "A", "metadata": yamltest.Object{"name": g.Pick("a", `],"b`)}}
		}
		text, _ := json.MarshalIndent(yamltest.Object{"apiVersion": "v1", "items": items, "kind": "List"}, "", "  ")
		return list + strings.ReplaceAll(string(text), "\n", g.Pick("\n", "")) + "\n"
	}
	list += "apiVersion: v1\nkind: List\nitems:" + g.Pick("\n", " # all\n", "\n\n# first\n")
	indent := g.Pick("", "  ", "    ")
	for range 2 + g.IntN(4) {
		item := g.Pick(g.Object(), "apiVersion: v1\nkind: A\nmetadata:\n  name: a\ntext: |+\n  x\n\n", "{apiVersion: v1, kind: B}\n")
		item = strings.TrimPrefix(item, "# Source: c/templates/t.yaml\n")
		item = strings.ReplaceAll(strings.TrimSuffix(item, "\n"), "\n", "\n"+indent+"  ")
		list += indent + "- " + item + "\n"
		if g.IntN(20) == 0 {
			list += fmt.Sprintf("%[1]s- apiVersion: v1\n%[1]s  kind: A\n%[1]s  text: \"one\n%[1]s- two\"\n", indent)
		}
	}
	return list + g.Pick("", "", "metadata:\n  annotations:\n    helm.sh/hook: test\n", "items: []\n")
}

// checkPieces reports whether text was cut.
func checkPieces(t *testing.T, text string, deleted uint64) bool {
	t.Helper()
	docs, _, err := Split([]byte(text))
	if err != nil || len(docs) != 1 {
		return false
	}
	pieces := docs[0].pieces(1)
	got, want := editAll(pieces, deleted), editAll(docs, deleted)
	if len(pieces) == 1 || got.Error != "" && want.Error != "" {
		return false
	}
	// A deletion may leave other white space, and an odd layout may be mended in another way.
	gotObjects, _ := yamltest.Read([]byte(got.Text))
	wantObjects, _ := yamltest.Read([]byte(want.Text))
	if reflect.DeepEqual(gotObjects, wantObjects) || yamltest.HasClashingKeys([]byte(text)) {
		got.Text, want.Text = "", ""
	}
	if yamledit.HasUnicodeBreak([]byte(text)) { // which the parser counts as lines
		got.Objects, want.Objects = nil, nil
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("deleting %b from %q:\n%s", deleted, text, diff)
	}
	return true
}

func TestAListInPiecesIsEditedAsTheWhole(t *testing.T) {
	const runs = 1500
	cut := 0
	for seed := range uint64(runs) {
		g := yamltest.NewLayouts(seed)
		if checkPieces(t, randomList(g), g.Uint64()&g.Uint64()) {
			cut++
		}
	}
	if cut < runs/2 {
		t.Errorf("only %d of %d Lists were cut", cut, runs)
	}
}

func FuzzPieces(f *testing.F) {
	for seed := range uint64(30) {
		f.Add(randomList(yamltest.NewLayouts(seed)), seed)
	}
	f.Fuzz(func(t *testing.T, text string, deleted uint64) { checkPieces(t, text, deleted) })
}

func TestALargeListIsCutAndKeepsItsBytes(t *testing.T) {
	for name, c := range map[string]struct{ before, item, labelled, between, after string }{
		"YAML": {
			before:   "kind: List\nitems:\n",
			item:     "- apiVersion: v1 # why\n  kind: 'A'\n  metadata:\n    labels:\n      a: b\n",
			labelled: "- apiVersion: v1 # why\n  kind: 'A'\n  metadata:\n    labels:\n      a: b\n      team: payments\n",
			after:    "apiVersion: v1\n",
		},
		"JSON": {
			before:   `{"items": [`,
			item:     `{"apiVersion": "v1", "kind": "A", "metadata": {"labels": {"a": "b"}}}`,
			labelled: `{"apiVersion": "v1", "kind": "A", "metadata": {"labels": {"a": "b", "team": "payments"}}}`,
			between:  " ,\n",
			after:    `], "kind": "List"}` + "\n",
		},
	} {
		list := func(item string) string {
			return "---\n" + c.before + strings.Repeat(item+c.between, largeList/len(c.item)) + item + c.after
		}
		docs, _, err := Split([]byte(list(c.item) + list(c.item)))
		if err != nil {
			t.Fatal(err)
		}
		pieces := CutLists(docs)
		if len(pieces) < 2*largeList/pieceSize {
			t.Errorf("%s: %d pieces", name, len(pieces))
		}
		if got := editAll(pieces, 0); got.Text != list(c.labelled)+list(c.labelled) {
			t.Errorf("%s: %s %.300s", name, got.Error, got.Text)
		}
	}
}
