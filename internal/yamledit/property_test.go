package yamledit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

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

// readAlike fails unless we read text as Kubernetes does. It reports false for
// text that gives Kubernetes no map, or no certain one.
func readAlike(t *testing.T, text []byte) (doc *yamledit.Doc, value any, ok bool) {
	t.Helper()
	value, err := read(text)
	if _, isMap := value.(map[string]any); err != nil || !isMap || !yamltest.IsOneClearDocument(text) {
		return nil, nil, false
	}
	doc, err = yamledit.Parse(text)
	if err != nil && strings.Contains(err.Error(), "limit") {
		return nil, nil, false
	}
	if err != nil {
		t.Fatalf("%v, but Kubernetes reads %v from %q", err, value, text)
	}
	var ours any
	if err := json.Unmarshal(yamledit.JSON(doc.Root), &ours); err != nil || !reflect.DeepEqual(ours, value) {
		t.Fatalf("read %s, but Kubernetes reads %#v from %q", yamledit.JSON(doc.Root), value, text)
	}
	return doc, value, true
}

// checkEdits reports whether text was a document to edit.
func checkEdits(t *testing.T, text string, seed uint64, mustSplice bool) bool {
	t.Helper()
	doc, want, ok := readAlike(t, []byte(text))
	if !ok {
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
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		// Parse takes UTF-8 without a byte order mark; manifest.Decode sees to that.
		if utf8.ValidString(text) && !strings.HasPrefix(text, "\ufeff") {
			checkEdits(t, text, seed, false)
		}
	})
}

func unmarshal[T any](t *testing.T, text []byte, value *T) {
	t.Helper()
	if err := yaml.Unmarshal(text, value); err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}
}

func TestScalarsReadAsKubernetesReadsThem(t *testing.T) {
	values := append([]string{
		"1e3", "1e6", "1.0", "-0.0", "0.1234567891", "1e50", "-1e50", "1e400", "017", "018", "0o17", "-0o17", "0b11", "-0b11", "+1", ".5", "1_0.5", "1__0",
		"9223372036854775808", "18446744073709551616", "-.Inf", "+.INF", ".NaN", "2001-12-14 21:59:43.10", "2001-12-14T21:59:43Z", "Yes", "OFF", "aGk=", "/w==",
	}, yamltest.Awkward...)
	checked := 0
	for _, value := range values {
		for _, tag := range []string{"", "! ", "!!str ", "!!int ", "!!float ", "!!bool ", "!!null ", "!!binary ", "!!timestamp ", "!!merge ", "!!map ", "!own "} {
			for _, layout := range []string{"k: %s%s\n", "k: %s'%s'\n", "%s%s: v\n", "%s'%s': v\n", "%s%s: {a: b}\n", "%s'%s': {a: b}\n"} {
				t.Run("", func(t *testing.T) {
					if checkEdits(t, fmt.Sprintf(layout, tag, value), 1, true) {
						checked++
					}
				})
			}
		}
	}
	if checked < 1000 {
		t.Errorf("only %d documents were valid", checked)
	}
}
