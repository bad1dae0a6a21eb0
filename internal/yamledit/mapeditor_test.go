package yamledit_test

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/internal/yamltest"
)

func TestMapEditorEditsAsAGoMap(t *testing.T) {
	const shared = "base: &base {a: 1, b: 2, 80: 3}\n"
	for _, layout := range []string{"{}", "{a: 1, c: 2, a: 3}", "{<<: *base, c: 1}", "{a: 0, <<: [*base, {d: 4}], b: 5}", "*base"} {
		for seed := range uint64(200) {
			text := shared + "m: " + layout + "\n"
			doc := parse(t, text)
			var want map[string]yamltest.Object
			unmarshal(t, []byte(text), &want)

			g := yamltest.NewLayouts(seed)
			e := yamledit.EditMap(yamledit.Get(doc.Root, "m"))
			for range g.IntN(6) {
				key := g.Pick("a", "b", "c", "d", "80", "<<")
				if _, exists := want["m"][key]; exists != (e.Get(key) != nil) {
					t.Fatalf("%s, seed %d: Get(%q) = %v", layout, seed, key, e.Get(key))
				}
				if g.IntN(2) == 0 {
					e.Remove(key)
					delete(want["m"], key)
				} else {
					e.SetString(key, "new")
					want["m"][key] = "new"
				}
			}

			out, err := doc.Rewrite(yamledit.With(doc.Root, "m", e.Node()))
			if err != nil {
				t.Fatal(layout, seed, err)
			}
			var got map[string]yamltest.Object
			unmarshal(t, out, &got)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%s, seed %d: want %v, got:\n%s", layout, seed, want, out)
			}
		}
	}
}

func TestMapEditorKeepsAnUnchangedMap(t *testing.T) {
	m := parse(t, "a: x\n").Root
	e := yamledit.EditMap(m)
	e.SetString("a", "x")
	e.Remove("b")
	if e.Node() != m {
		t.Error("the map was copied")
	}
}

func allocatedBy(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestWideMapsCostLinearMemory(t *testing.T) {
	cost := func(size int) uint64 {
		var text strings.Builder
		text.WriteString("<<: {inherited: 1}\n")
		for i := range size {
			fmt.Fprintf(&text, "old%d: x\n", i)
		}
		doc := parse(t, text.String())
		return allocatedBy(func() {
			e := yamledit.EditMap(doc.Root)
			for i := range size {
				e.SetString(fmt.Sprint("new", i), "y")
				e.Remove(fmt.Sprint("old", 2*i))
			}
			root := yamledit.Assign(doc.Root, e.Node())
			if _, err := doc.Rewrite(root); err != nil {
				t.Fatal(err)
			}
			if changes := len(yamledit.Changes(doc.Root, root)); changes != size+size/2 {
				t.Errorf("%d changes to %d keys", changes, size)
			}
		})
	}
	if small, large := cost(500), cost(5000); large > 20*small {
		t.Errorf("ten times the keys cost %d times the memory", large/small)
	}
}
