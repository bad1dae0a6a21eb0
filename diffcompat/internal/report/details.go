package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/linediff"
)

// The body of the Markdown: collapsed sections. lineLimit bounds the lines of
// one change, and a section ends once it has twice as many.

// hunk is one change as a section shows it.
type hunk struct {
	path  string
	lines linediff.Diff
	// above and below are its context.
	above, below linediff.Diff
	// times is how often one object has it, if that is often.
	times int
}

func collapsed(summary, body string) string {
	return collapsedStart + summary + "</summary>\n\n" + body + collapsedEnd
}

func diffBlock(hunks []hunk, lineLimit int) string {
	var lines []string
	for i, h := range hunks {
		if len(lines) >= 2*lineLimit {
			lines = append(lines, "  … "+plural(len(hunks)-i, "more change")+" left out")
			break
		}
		heading := "@@ " + shorten(printable(h.path), maxSpan) + " @@"
		if h.times > 0 {
			heading += fmt.Sprintf(" %d times", h.times)
		}
		lines = append(lines, heading)
		lines = append(lines, atMost(diffLines(slices.Concat(h.above, h.lines, h.below)), lineLimit)...)
	}
	return fenced("diff", lines)
}

// gist is what a collapsed section shows of its first change, and how many follow.
func gist(hunks []hunk) string {
	const maxPath = 64
	path := hunks[0].path
	if len(path) > maxPath {
		path = "…" + path[runeStart(path, len(path)-maxPath):]
	}
	text := htmlCode(path)
	if old, next, ok := shortChange(hunks[0].lines); ok {
		text += " " + htmlCode(old) + " → " + htmlCode(next)
	}
	if len(hunks) > 1 {
		text += fmt.Sprintf(" and %d more", len(hunks)-1)
	}
	return text
}

// shortChange returns the two values of a change that is one short line.
func shortChange(lines linediff.Diff) (old, next string, ok bool) {
	const maxValue = 32
	if len(lines) != 2 || lines[0].Mark != linediff.Deleted || lines[1].Mark != linediff.Inserted {
		return "", "", false
	}
	old, next = afterKey(lines[0].Text), afterKey(lines[1].Text)
	return old, next, max(len(old), len(next)) <= maxValue && !holdsChangedMask(next)
}

func afterKey(line string) string {
	value, isItem := strings.CutPrefix(line, "- ")
	if !isItem {
		_, value, _ = strings.Cut(line, ": ")
	}
	return value
}

// sharedSections returns a section for each set of objects that share changes.
func (m Markdown) sharedSections(v *review, lineLimit int) []string {
	var sections []string
	for _, group := range v.shared {
		summary := fmt.Sprintf("<b>%d objects</b>: %s", len(group.objects), gist(group.hunks))
		body := diffBlock(group.hunks, lineLimit) + "In " + m.members(group.objects) + ".\n"
		sections = append(sections, collapsed(summary, body))
	}
	return sections
}

// members names a few objects, or counts many by kind.
func (m Markdown) members(objects []*object) string {
	const few = 6
	refs := make([]Ref, len(objects))
	var byKind tally
	for i, o := range objects {
		refs[i] = o.Ref
		byKind.add(o.Key.Kind, o.Ref)
	}
	if len(refs) <= few {
		return m.names(refs, few)
	}
	kinds := byKind.texts
	slices.SortStableFunc(kinds, func(a, b string) int { return len(byKind.refs[b]) - len(byKind.refs[a]) })
	var parts []string
	rest := len(objects)
	for _, kind := range kinds[:min(len(kinds), few)] {
		count := len(byKind.refs[kind])
		parts = append(parts, fmt.Sprintf("%d %s", count, code(kind)))
		rest -= count
	}
	return andMore(parts, rest)
}

// objectSections returns a section for each object of action that has something
// of its own to show. CRDs are long and seldom the point, so they come last.
func (m Markdown) objectSections(v *review, action Action, lineLimit int) []string {
	var sections, crds []string
	for _, o := range v.objects {
		switch {
		case o.Action != action || o.isCoveredAbove():
		case o.Key.Kind == crdKind:
			crds = append(crds, collapsed(m.objectSummary(o), o.body(lineLimit)))
		default:
			sections = append(sections, collapsed(m.objectSummary(o), o.body(lineLimit)))
		}
	}
	return slices.Concat(sections, crds)
}

// isCoveredAbove reports whether the restarts and the shared changes say all about o.
func (o *object) isCoveredAbove() bool {
	hasMore := len(o.hunks)+len(o.Notes)+o.rewordings > 0 || o.isSuppressed
	return !hasMore && len(o.edits)+len(o.restartCauses) > 0
}

func (m Markdown) objectSummary(o *object) string {
	summary := "<b>" + htmlCode(m.name(o.Ref)) + "</b>"
	if o.Hook != "" {
		summary += " (hook)"
	}
	if slices.ContainsFunc(o.Notes, func(note string) bool { return strings.HasPrefix(note, "drift") }) {
		summary += " (drift)"
	}
	if len(o.hunks) > 0 {
		summary += ": " + gist(o.hunks)
	}
	return summary
}

func (o *object) body(lineLimit int) string {
	var body strings.Builder
	for _, note := range atMost(o.Notes, lineLimit) {
		body.WriteString("- Note: " + prose(note) + "\n")
	}
	if len(o.Notes) > 0 {
		body.WriteString("\n")
	}
	if len(o.text) > 0 {
		body.WriteString(fenced("diff", atMost(diffLines(o.text), 2*lineLimit)))
	}
	if len(o.hunks) > 0 {
		body.WriteString(diffBlock(o.hunks, lineLimit))
	}
	if o.rewordings > 0 {
		fmt.Fprintf(&body, "The text of %d descriptions changed, and is left out.\n", o.rewordings)
	}
	if o.isSuppressed {
		body.WriteString("Changes are suppressed here.\n")
	}
	return body.String()
}
