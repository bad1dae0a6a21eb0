package helm4fix

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/yamltest"
)

var seeds = flag.Uint64("seeds", 600, "how many charts each property test generates")

// random stands in a generated template for text that differs from one render to the next.
const random = "RANDOM"

// generator writes the templates that Helm 4 damages, and some that it does not.
type generator struct{ *yamltest.Layouts }

func (g generator) chart() templates {
	ts := templates{}
	for i := range 1 + g.IntN(2) {
		var docs []string
		for range 1 + g.IntN(2) {
			docs = append(docs, g.document())
		}
		text := strings.Join(docs, "---\n")
		if g.IntN(3) == 0 {
			text = strings.TrimSuffix(text, "\n")
		}
		ts[fmt.Sprintf("c/templates/%d.yaml", i)] = text
	}
	return ts
}

func (g generator) document() string {
	if g.IntN(8) > 0 {
		return g.object()
	}
	// Only the second render has the List itself, so random text in it can only be that render's.
	metadata := "metadata:\n  annotations:\n" + strings.ReplaceAll(g.annotation(), random, "text")
	list := "apiVersion: v1\nkind: List\n" + g.Pick("", metadata) + "items:\n"
	for range 1 + g.IntN(3) {
		list += "- " + indent(g.object(), "  ")[2:]
	}
	return list
}

func (g generator) annotation() string {
	return "    " + g.Pick("helm.sh/hook: pre-install", "helm.sh/resource-policy: keep", "a: "+random) + "\n"
}

func (g generator) object() string {
	metadata := "metadata:\n  name: " + g.Pick("a", "b", random) + "\n"
	switch g.IntN(12) {
	case 0:
		metadata += "  labels: &shared\n" + g.annotation() + "  annotations: *shared\n"
	case 1:
		metadata += "  annotations: &shared\n" + g.annotation() + "  labels: *shared\n"
	case 2:
		metadata += "  <<:\n   annotations:\n" + g.annotation()
	case 3, 4:
		metadata += "  annotations:\n" + g.annotation() + "    note:" + g.scalar("      ")
	}
	data := "data:\n"
	for i := range 1 + g.IntN(3) {
		data += fmt.Sprintf("  %s%d:", g.Pick("k", "k", random), i)
		if g.IntN(4) == 0 {
			data += "\n  -" + g.scalar("    ") + "  -"
		}
		data += g.scalar("    ")
	}
	return "apiVersion: v1\nkind: ConfigMap\n" + g.Pick(metadata+data, metadata+data, data+metadata)
}

// scalar is what follows a colon or a dash, through its last line.
func (g generator) scalar(margin string) string {
	if g.IntN(3) > 0 {
		return " " + g.Pick("text", "text", "text", random, `"a\n\n"`, "''", "{a: }", "{a: '', b: "+random+"}", "[x, y]", "'a\n\n"+margin+"b'") + "\n"
	}
	body := g.Pick("one", "one", random, "\none", "  one") + "\n"
	header := g.Pick("|", ">") + g.Pick("", "", "-", "+")
	if strings.HasPrefix(body, " ") {
		header += "2"
	}
	for range g.IntN(4) {
		body += g.Pick("two \\", "two", "  --more", "  "+random, "\ttab", "", "", "# text", "space ", "🚀") + "\n"
	}
	return " " + header + g.Pick("", "", " # note") + "\n" + indent(body, margin)
}

func indent(text, margin string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(margin)
		}
		out.WriteString(line)
	}
	return out.String()
}

func (ts templates) with(word string) templates {
	rendered := templates{}
	for name, text := range ts {
		rendered[name] = strings.ReplaceAll(text, random, word)
	}
	return rendered
}

// outcome is what became of a chart.
type outcome string

const (
	unusable outcome = "unusable" // Helm itself fails on it
	skipped  outcome = "skipped"  // it needed no second render
	restored outcome = "restored"
	refused  outcome = "refused"
)

// deploy takes a chart through both passes as the wrapper does, and fails the
// test if a value changes. second is another render of the same chart.
func deploy(t *testing.T, chart, second templates) outcome {
	t.Helper()
	want, err := values(chart.plain())
	if err != nil {
		return unusable
	}
	damaged, err := chart.firstPass()
	if err != nil {
		return unusable
	}
	var sources Sources
	for name, text := range chart {
		sources.Add(name, []byte(text))
	}
	result := skipped
	stream := damaged
	if MayBeDamaged(damaged) || sources.MayHideDamage(damaged) {
		result = restored
		stream, err = Restore(damaged, second.plain())
		if err != nil {
			return refused
		}
	}
	stream, err = Protect(stream)
	if err != nil {
		return refused
	}
	deployed, err := secondPass(stream)
	if err != nil {
		return refused
	}
	got, err := values(deployed)
	if err != nil {
		return refused
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s, but values changed (-want +got):\n%s\nchart:\n%s\nafter the first pass:\n%s\nour output:\n%s", result, diff, chart.plain(), damaged, stream)
	}
	return result
}

// forSeeds runs try for each seed, and counts the outcomes.
func forSeeds(t *testing.T, try func(g generator) outcome) map[outcome]uint64 {
	t.Helper()
	counts := map[outcome]uint64{}
	for seed := range *seeds {
		counts[try(generator{yamltest.NewLayouts(seed)})]++
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
	t.Log(counts)
	return counts
}

func TestValuesSurviveBothPasses(t *testing.T) {
	counts := forSeeds(t, func(g generator) outcome {
		chart := g.chart().with("fixed")
		return deploy(t, chart, chart)
	})
	if counts[refused] > 0 || counts[skipped] == 0 || counts[restored] < *seeds/2 {
		t.Errorf("outcomes: %v", counts)
	}
}

func TestRandomTextIsKeptOrRefused(t *testing.T) {
	counts := forSeeds(t, func(g generator) outcome {
		chart := g.chart()
		return deploy(t, chart.with("real"), chart.with("second"))
	})
	if counts[refused] > *seeds/5 || counts[restored] < *seeds/2 {
		t.Errorf("outcomes: %v", counts)
	}
}

// The second render lacks a part of the first, so the guard must run.
func TestValuesMissingFromThePlainRenderAreIntactOrRefused(t *testing.T) {
	counts := forSeeds(t, func(g generator) outcome {
		const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  fixed: text\n"
		extra := "  extra:" + g.scalar("    ") + g.Pick("", "  last: text\n")
		if strings.Contains(extra, "+") && !strings.Contains(extra, "last") {
			return unusable // only the plain render can show a |+ that ends a document
		}
		return deploy(t, templates{"c/templates/t.yaml": head + strings.TrimSuffix(extra, "\n")}, templates{"c/templates/t.yaml": head})
	})
	if counts[refused] == 0 || counts[skipped]+counts[restored] == 0 {
		t.Errorf("outcomes: %v", counts)
	}
}

func TestAnyLayoutIsRestoredOrRefused(t *testing.T) {
	counts := forSeeds(t, func(g generator) outcome {
		chart := templates{"c/templates/t.yaml": g.Object()}
		return deploy(t, chart, chart)
	})
	if counts[restored] < *seeds/3 {
		t.Errorf("outcomes: %v", counts)
	}
}

func TestFoldedScalarsAreRestoredFromTheStreamAlone(t *testing.T) {
	counts := forSeeds(t, func(g generator) outcome {
		value := g.scalar("    ")
		if !strings.HasPrefix(value, " >") {
			return unusable
		}
		chart := templates{"c/templates/t.yaml": "apiVersion: v1\nkind: ConfigMap\ndata:\n  run:" + value + "  last: text\n"}
		want, got := throughRendererAlone(t, chart)
		if !slices.Equal(want, got) {
			t.Errorf("got %s, want %s, from:\n%s", got, want, chart.plain())
		}
		return restored
	})
	if counts[restored] == 0 {
		t.Errorf("outcomes: %v", counts)
	}
}

// throughRendererAlone returns the values of a plain render, and of one through the post-renderer without the wrapper.
func throughRendererAlone(t *testing.T, chart templates) (want, got []string) {
	t.Helper()
	stream := must(chart.firstPass())(t)
	stream = must(RestoreFromStream(stream))(t)
	stream = must(ProtectLeniently(stream))(t)
	stream = must(secondPass(stream))(t)
	return must(values(chart.plain()))(t), must(values(stream))(t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
