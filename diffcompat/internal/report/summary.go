package report

import (
	"fmt"
	"slices"
	"strings"
)

// The opening of the Markdown: each function returns the items of one list.

// namesInALine is how many objects a line names before it only counts the rest.
const namesInALine = 8

// tally groups objects under texts, and keeps the order of both.
type tally struct {
	texts []string
	refs  map[string][]Ref
}

func (t *tally) add(text string, ref Ref) {
	if t.refs == nil {
		t.refs = map[string][]Ref{}
	}
	refs, seen := t.refs[text]
	if !seen {
		t.texts = append(t.texts, text)
	}
	t.refs[text] = append(refs, ref)
}

// name is "release: Kind/name (namespace)", without the parts that go without saying.
func (m Markdown) name(ref Ref) string {
	name := ref.Key.Kind + "/" + ref.Key.Name
	if !slices.Contains([]string{"", m.Namespace, ref.Release}, ref.Key.Namespace) {
		name += " (" + ref.Key.Namespace + ")"
	}
	if ref.Release != "" {
		name = ref.Release + ": " + name
	}
	return name
}

func (m Markdown) names(refs []Ref, limit int) string {
	var names []string
	for _, ref := range refs[:min(len(refs), limit)] {
		names = append(names, code(m.name(ref)))
	}
	return andMore(names, len(refs)-limit)
}

func andMore(parts []string, more int) string {
	if more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), more)
	}
	return strings.Join(parts, ", ")
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func (v *review) counts() string {
	if slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Kind == Failure }) {
		return "**the diff failed**"
	}
	count := map[Action]int{}
	for _, o := range v.objects {
		count[o.Action]++
	}
	text := fmt.Sprintf("%d to add, %d to change, %d to remove", count[Add], count[Modify], count[Remove])
	if count[Adopt] > 0 {
		text += fmt.Sprintf(", %d to take over", count[Adopt])
	}
	refusals := 0
	for _, f := range v.Findings {
		if f.Kind == Refusal {
			refusals++
		}
	}
	if refusals > 0 {
		text += ", **" + plural(refusals, "refusal") + "**"
	}
	return text
}

func (v *review) findings(kinds ...FindingKind) []string {
	var items []string
	for _, f := range v.findingsByKind() {
		if !slices.Contains(kinds, f.Kind) {
			continue
		}
		item := "**Not finished:**"
		if f.Kind != Redeploy {
			item = "**" + f.label() + ":**"
		}
		for _, place := range []string{f.Object, f.Field} {
			if place != "" {
				item += " " + code(place) + ":"
			}
		}
		item += " " + prose(strings.TrimSuffix(f.Reason, "."))
		if !strings.HasSuffix(item, "?") {
			item += "."
		}
		if f.Remedy != "" {
			item += " " + prose(f.Remedy)
		}
		items = append(items, item)
	}
	return items
}

// lossOf says what else is lost when an object of kind is removed.
func lossOf(kind string) string {
	switch kind {
	case "PersistentVolumeClaim", "PersistentVolume":
		return "its data may be deleted"
	case "Namespace":
		return "everything in it is deleted"
	case crdKind:
		return "every object of its kind is deleted"
	}
	return ""
}

func (m Markdown) removals(v *review) []string {
	var grave, others []string
	for _, o := range v.objects {
		if o.Action != Remove {
			continue
		}
		name := code(m.name(o.Ref))
		switch loss := lossOf(o.Key.Kind); {
		case o.Hook != "":
			others = append(others, name+", a hook")
		case loss != "":
			grave = append(grave, name+": **"+loss+"**")
		default:
			others = append(others, name)
		}
	}
	if len(v.Kept) > 0 {
		others = append(others, "Dropped from the release, but kept in the cluster: "+m.names(v.Kept, namesInALine))
	}
	return slices.Concat(grave, others)
}

func (m Markdown) adoptions(v *review) []string {
	var owners tally
	for _, o := range v.objects {
		if o.Action == Adopt {
			owners.add(o.Lines[0].Text, o.Ref)
		}
	}
	var items []string
	for _, owner := range owners.texts {
		from := "From " + code(owner)
		if owner == "" {
			from = "From no release"
		}
		items = append(items, from+": "+m.names(owners.refs[owner], namesInALine))
	}
	return items
}

func (m Markdown) restarts(v *review) []string {
	const ignored = "ignored or suppressed fields"
	var causes tally
	for _, o := range v.objects {
		if len(o.RestartPaths) == 0 {
			continue
		}
		cause := strings.Join(slices.Sorted(slices.Values(o.restartCauses)), ", ")
		if cause == "" {
			cause = ignored
		}
		causes.add(cause, o.Ref)
	}
	for _, ref := range v.QuietRestarts {
		causes.add(ignored, ref)
	}
	var items []string
	for _, cause := range causes.texts {
		// Every workload is named, a few to a line, so that a cut drops only the last.
		for refs := range slices.Chunk(causes.refs[cause], namesInALine) {
			items = append(items, m.names(refs, namesInALine)+" ("+cause+")")
		}
	}
	return items
}
