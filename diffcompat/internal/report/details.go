package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/linediff"
)

// The body of the Markdown: collapsed sections, each of at most lineLimit lines.

func collapsed(summary, body string) string {
	return "<details><summary>" + summary + "</summary>\n\n" + body + "\n</details>\n"
}

func heading(path string) string { return "@@ " + shorten(printable(path), maxSpan) + " @@" }

// sharedSections returns a section for each set of objects that share changes.
func (m Markdown) sharedSections(v *review, lineLimit int) []string {
	var groups [][]*sharedEdit
	groupOf := map[string]int{}
	for _, s := range v.shared {
		members := fmt.Sprint(s.objects) // their addresses
		if _, found := groupOf[members]; !found {
			groupOf[members] = len(groups)
			groups = append(groups, nil)
		}
		groups[groupOf[members]] = append(groups[groupOf[members]], s)
	}

	sections := make([]string, len(groups))
	for i, group := range groups {
		var lines []string
		for _, s := range group {
			lines = append(lines, heading(s.path))
			lines = append(lines, atMost(diffLines(s.lines), lineLimit)...)
		}
		first := group[0]
		summary := fmt.Sprintf("<b>%d objects</b>: %s", len(first.objects), gist(first.path, first.lines, len(group)))
		body := fenced("diff", atMost(lines, 2*lineLimit)) + "In " + m.members(first.objects) + ".\n"
		sections[i] = collapsed(summary, body)
	}
	return sections
}

// members names a few objects, or counts many by kind.
func (m Markdown) members(objects []*object) string {
	refs := make([]Ref, len(objects))
	count := map[string]int{}
	var kinds []string
	for i, o := range objects {
		refs[i] = o.Ref
		if count[o.Key.Kind] == 0 {
			kinds = append(kinds, o.Key.Kind)
		}
		count[o.Key.Kind]++
	}
	const fewObjects, fewKinds = 6, 6
	if len(refs) <= fewObjects {
		return m.names(refs, fewObjects)
	}
	slices.SortStableFunc(kinds, func(a, b string) int { return count[b] - count[a] })
	var parts []string
	rest := len(objects)
	for _, kind := range kinds[:min(len(kinds), fewKinds)] {
		parts = append(parts, fmt.Sprintf("%d %s", count[kind], code(kind)))
		rest -= count[kind]
	}
	if rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), rest)
	}
	return strings.Join(parts, ", ")
}

// gist is what a collapsed section shows of its first change, and how many follow.
func gist(path string, lines linediff.Diff, count int) string {
	text := htmlCode(path)
	if old, next, ok := shortChange(lines); ok {
		text += " " + htmlCode(old) + " → " + htmlCode(next)
	}
	if count > 1 {
		text += fmt.Sprintf(" and %d more", count-1)
	}
	return text
}

// shortChange returns the two values of a change that is one short line.
func shortChange(lines linediff.Diff) (old, next string, ok bool) {
	const maxValue = 32
	if len(lines) != 2 || lines[0].Mark != linediff.Deleted || lines[1].Mark != linediff.Inserted {
		return "", "", false
	}
	_, old, _ = strings.Cut(lines[0].Text, " ")
	_, next, _ = strings.Cut(lines[1].Text, " ")
	return old, next, max(len(old), len(next)) <= maxValue && !holdsChangedMask(next)
}

// objectSections returns a section for each object of action that has something of its own to show.
func (m Markdown) objectSections(v *review, action Action, lineLimit int) []string {
	var sections []string
	for _, o := range v.objects {
		if o.Action != action {
			continue
		}
		edits := o.ownEdits()
		if len(edits)+len(o.text)+len(o.Notes)+o.rewordings > 0 || o.isSuppressed {
			sections = append(sections, m.objectSection(o, edits, lineLimit))
		}
	}
	return sections
}

func (m Markdown) objectSection(o *object, edits []*edit, lineLimit int) string {
	summary := "<b>" + htmlCode(m.name(o.Ref)) + "</b>"
	if o.Hook != "" {
		summary += " (hook)"
	}
	if slices.ContainsFunc(o.Notes, func(note string) bool { return strings.HasPrefix(note, "drift") }) {
		summary += " (drift)"
	}
	if len(edits) > 0 {
		summary += ": " + gist(edits[0].Path.String(), edits[0].lines, len(edits))
	}

	var body strings.Builder
	for _, note := range atMost(o.Notes, lineLimit) {
		body.WriteString("- Note: " + prose(note) + "\n")
	}
	if len(o.Notes) > 0 {
		body.WriteString("\n")
	}
	lines := diffLines(o.text[:min(len(o.text), 2*lineLimit)])
	if len(o.text) > len(lines) {
		lines = append(lines, moreLines(len(o.text)-len(lines)))
	}
	for _, e := range edits {
		lines = append(lines, heading(e.Path.String()))
		withContext := slices.Concat(contextOf(e.Above), e.lines, contextOf(e.Below))
		lines = append(lines, atMost(diffLines(withContext), lineLimit)...)
	}
	if len(lines) > 0 {
		body.WriteString(fenced("diff", atMost(lines, 2*lineLimit)))
	}
	if o.rewordings > 0 {
		fmt.Fprintf(&body, "The text of %d descriptions changed, and is left out.\n", o.rewordings)
	}
	if o.isSuppressed {
		body.WriteString("Changes are suppressed here.\n")
	}
	return collapsed(summary, body.String())
}
