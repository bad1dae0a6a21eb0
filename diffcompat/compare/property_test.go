package compare_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/relayout"
)

var cases = flag.Uint64("cases", 400, "how many random releases to compare")

// spellings are scalars of which many mean the same, or nearly. A block is
// indented to its place.
var spellings = []string{
	"1", "1.0", "0x1", `"1"`, "yes", "true", "'yes'", "~", "", `""`, "{}", "[]", "a", "a # note", "😀", `"\U0001F600"`,
	`"a\n"`, "|\n a", "|-\n a", "|+\n a\n", "|\n a ", ">\n a", `"a\n\n"`, "a b", ">-\n a\n b", "[1, a]", "{k0: 1}",
	"|\n" + numbered(" %d\n", 12) + " a", fmt.Sprintf("%q", numbered("%d\n", 12)+"b\n"), strings.Repeat("x", 600),
}

// writer makes a release from two sources, so that two releases can share a
// shape and differ in style and in a few scalars.
type writer struct{ shape, style *rand.Rand }

func (w writer) value(indent string, depth int) string {
	choice := w.shape.IntN(len(spellings))
	if w.style.IntN(12) == 0 {
		choice = max(0, choice-1-w.style.IntN(2))
	}
	indent += strings.Repeat(" ", 1+w.style.IntN(3))
	if depth == 0 || w.shape.IntN(3) == 0 {
		return " " + strings.ReplaceAll(spellings[choice], "\n ", "\n"+indent) + "\n"
	}
	isList := w.shape.IntN(3) == 0
	entries := make([]string, 1+w.shape.IntN(3))
	for i := range entries {
		key := fmt.Sprintf("k%d:", i)
		if isList {
			key = "-"
		}
		entries[i] = indent + key + w.value(indent, depth-1)
	}
	if !isList || w.style.IntN(10) == 0 {
		w.style.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	}
	if len(entries) > 1 && w.style.IntN(20) == 0 {
		entries = entries[1:]
	}
	return "\n" + strings.Join(entries, "")
}

func (w writer) release() string {
	password := fmt.Sprint("open-sesame-", w.style.IntN(10)/9)
	spec := configMap("spec:" + w.value("", 3))
	if w.style.IntN(5) == 0 {
		spec = list(spec)
	}
	return spec + secret("stringData:\n  k: "+password+" # "+password+"\n")
}

// kubernetesReads returns the objects in a stream by kind.
func kubernetesReads(t *testing.T, stream string) map[any]any {
	t.Helper()
	objects := map[any]any{}
	decoder := k8syaml.NewYAMLToJSONDecoder(strings.NewReader(stream))
	for {
		var o map[string]any
		if err := decoder.Decode(&o); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatalf("%v:\n%s", err, stream)
		}
		if items, isList := o["items"].([]any); isList {
			o = items[0].(map[string]any)
		}
		objects[o["kind"]] = o
	}
}

func TestAgreesWithKubernetes(t *testing.T) {
	for seed := range *cases {
		release := func(style uint64) string {
			return writer{rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, style))}.release()
		}
		deployed, next := release(1), release(2)
		fail := func(fault, text string) { t.Fatalf("seed %d: %s:\n%s\n%s\n%s", seed, fault, text, deployed, next) }

		differ := !reflect.DeepEqual(kubernetesReads(t, deployed), kubernetesReads(t, next))
		if streams(t, deployed, next, compare.Options{}).Changed() != differ {
			fail("Changed is wrong", "")
		}
		text := edits(t, deployed, next, compare.Options{Normalize: seed%4 == 0})
		if strings.Contains(text, "changed:\nbooks") || strings.HasSuffix(text, "changed:\n") {
			fail("a change shows no line", text)
		}
		text = report(t, deployed, next, compare.Options{}, compare.Format{Output: "structured"})
		if !json.Valid([]byte(text)) || strings.Count(text, `"changes"`) != strings.Count(text, "MODIFY") {
			fail("a change shows no field", text)
		}
		expectHidden(t, deployed, next, "open-sesame-")

		relaid, err := relayout.Next([]byte(deployed), []byte(next), relayout.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(kubernetesReads(t, string(relaid)), kubernetesReads(t, next)) || !differ && string(relaid) != deployed {
			fail("Relayout is wrong", string(relaid))
		}
	}
}
