package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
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
	if !seen || refs[len(refs)-1] != ref {
		t.refs[text] = append(refs, ref)
	}
}

func (m Markdown) name(ref Ref) string {
	name := ref.Key.Kind + "/" + ref.Key.Name
	if ref.Key.Namespace != "" && ref.Key.Namespace != m.Namespace {
		name += " in " + ref.Key.Namespace
	}
	if ref.Release != "" {
		name += " of " + ref.Release
	}
	return name
}

func (m Markdown) names(refs []Ref, limit int) string {
	var names []string
	for _, ref := range refs[:min(len(refs), limit)] {
		names = append(names, code(m.name(ref)))
	}
	if len(refs) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(refs)-limit)
	}
	return strings.Join(names, ", ")
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func (v *review) counts() string {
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
		item += " " + prose(strings.TrimSuffix(f.Reason, ".")) + "."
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
	case "CustomResourceDefinition":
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

func (m Markdown) images(v *review) []string {
	var changes tally
	for _, o := range v.objects {
		if o.isSuppressed {
			continue
		}
		fields := []Field{{New: o.After}}
		if o.Action != Add {
			fields = nil
			for _, e := range o.edits {
				fields = append(fields, e.Field)
			}
		}
		for _, field := range fields {
			for _, change := range imageChanges(field) {
				changes.add(change, o.Ref)
			}
		}
	}
	var items []string
	for _, change := range changes.texts {
		items = append(items, change+" in "+m.names(changes.refs[change], 2))
	}
	return items
}

func imageChanges(f Field) []string {
	old, next := imagesIn(f.Key, f.Old), imagesIn(f.Key, f.New)
	gone, come := without(old, next), without(next, old)
	var changes []string
	for i, image := range come {
		if len(gone) == len(come) {
			changes = append(changes, imageCode(gone[i])+" → "+imageCode(image))
		} else {
			changes = append(changes, "New: "+imageCode(image))
		}
	}
	return changes
}

// imageCode cuts a digest to the length at which tools show it.
func imageCode(image string) string {
	const shortDigest = len("@sha256:") + 12
	if at := strings.LastIndex(image, "@sha256:"); at >= 0 {
		image = shorten(image, at+shortDigest)
	}
	return code(image)
}

func without(texts, others []string) []string {
	excluded := make(map[string]bool, len(others))
	for _, other := range others {
		excluded[other] = true
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return excluded[text] })
}

func imagesIn(key string, value *node) []string {
	isImage := key == "image" || key == "imageName"
	if isImage && yamledit.TypeOf(value) == yamledit.String && !isMask(value) {
		return []string{yamledit.Text(value)}
	}
	var images []string
	for _, e := range yamledit.Entries(value) {
		images = append(images, imagesIn(e.Name, e.Value)...)
	}
	for _, item := range yamledit.Items(value) {
		images = append(images, imagesIn("", item)...)
	}
	return images
}

func (m Markdown) restarts(v *review) []string {
	const ignored = "ignored or suppressed fields"
	var causes tally
	for _, o := range v.objects {
		if !o.Restarts {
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
