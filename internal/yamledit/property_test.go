package yamledit_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/internal/yamltest"
)

func read(text []byte) (value any, err error) {
	err = yaml.Unmarshal(text, &value)
	return value, err
}

// mutate makes one random edit to n, and the same edit to its value.
func mutate(g *yamltest.Layouts, n *yamledit.Node, value any) (*yamledit.Node, any) {
	switch value := value.(type) {
	case map[string]any:
		key := g.Pick(append(slices.Sorted(maps.Keys(value)), "new", g.Pick(yamltest.Awkward...))...)
		if g.IntN(4) == 0 {
			delete(value, key)
			return yamledit.Without(n, key), value
		}
		if g.IntN(8) > 0 {
			var child *yamledit.Node
			child, value[key] = mutate(g, yamledit.Get(n, key), value[key])
			return yamledit.With(n, key, child), value
		}
	case []any:
		i := g.IntN(len(value) + 1)
		if i == len(value) || g.IntN(4) == 0 {
			item, itemValue := mutate(g, nil, nil)
			return yamledit.Inserted(n, i, item), slices.Insert(value, i, itemValue)
		}
		items := slices.Clone(yamledit.Items(n))
		if g.IntN(3) == 0 {
			return yamledit.WithItems(n, slices.Delete(items, i, i+1)), slices.Delete(value, i, i+1)
		}
		item, itemValue := mutate(g, items[i], value[i])
		items[i], value[i] = yamledit.InPlaceOf(items[i], item), itemValue
		return yamledit.WithItems(n, items), value
	}
	text := g.Pick(append(yamltest.Awkward, "plain")...)
	switch g.IntN(4) {
	case 0:
		return yamledit.NewStyled(text, yamlv3.LiteralStyle), text
	case 1:
		other := []byte(g.Document())
		if doc, err := yamledit.Parse(other); err == nil {
			if value, err := read(other); err == nil {
				return yamledit.Assign(n, doc.Root), value
			}
		}
	}
	return yamledit.NewString(text), text
}

// checkEdits reports false if the text is not a map that both parsers read alike.
func checkEdits(t *testing.T, text string, seed uint64, mustSplice bool) bool {
	t.Helper()
	doc, err := yamledit.Parse([]byte(text))
	want, readErr := read([]byte(text))
	if err != nil || readErr != nil || yamledit.TypeOf(doc.Root) != yamledit.Map || yamltest.HasClashingKeys([]byte(text)) {
		return false
	}
	var ours any
	if err := json.Unmarshal(yamledit.JSON(doc.Root), &ours); err != nil || !reflect.DeepEqual(ours, want) {
		if mustSplice {
			t.Fatalf("seed %d: read %v, but Kubernetes reads %v from:\n%s", seed, ours, want, text)
		}
		return false
	}
	g, root := yamltest.NewLayouts(seed), doc.Root
	for range 1 + g.IntN(4) {
		root, want = mutate(g, root, want)
	}
	out, err := doc.Rewrite(root)
	if err != nil && !mustSplice {
		return false
	}
	if got, readErr := read(out); err != nil || readErr != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("seed %d: %v, %v\ninput:\n%s\noutput:\n%s\nwant: %s", seed, err, readErr, text, out, yamledit.JSON(root))
	}
	return true
}

func TestRewriteReadsBackAsEdited(t *testing.T) {
	const runs = 20000
	checked := 0
	for seed := range uint64(runs) {
		text := yamltest.NewLayouts(seed).Document()
		if seed%10 == 0 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if checkEdits(t, text, seed, true) {
			checked++
		}
	}
	if checked < runs*3/4 {
		t.Errorf("only %d of %d documents were valid", checked, runs)
	}
}

func FuzzRewrite(f *testing.F) {
	for seed := range uint64(50) {
		f.Add(yamltest.NewLayouts(seed).Document(), seed)
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) { checkEdits(t, text, seed, false) })
}

func unmarshal[T any](t *testing.T, text []byte, value *T) {
	t.Helper()
	if err := yaml.Unmarshal(text, value); err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}
}
