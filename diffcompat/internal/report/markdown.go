package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Markdown writes a report for the reviewer of a pull request.
type Markdown struct {
	Title string
	// Namespace goes without saying in the names of objects.
	Namespace string
	// MaxBytes bounds the report. Its title and counts are written in any case.
	MaxBytes int
	Explain  []string
}

// section is a part of the report whose items can be left out from the end.
type section struct {
	title string
	items []string
	// noun is what an item is called when some are left out.
	noun string
}

// Write writes the report. It ends with a blank line, so that another can follow.
func (m Markdown) Write(out *bytes.Buffer, r *Report) {
	const maxTitle = 120
	title := code(shorten(m.Title, maxTitle))
	if m.Title == "" {
		title = "Manifests"
	}
	v := newReview(r)
	opening := fmt.Sprintf("### %s: %s\n\n", title, v.counts())
	if len(r.Items)+len(r.Findings) == 0 {
		opening = fmt.Sprintf("**%s**: no changes\n\n", title)
		v = newReview(&Report{})
	}
	room := m.MaxBytes - len(opening)

	// Shorter sections for all are better than none for some.
	lists := m.lists(v)
	var sections []section
	for _, lineLimit := range []int{150, 80, 40, 24, 16, 11, 8, 6, 4} {
		sections = slices.Concat(lists, m.details(v, lineLimit))
		if totalSize(sections) <= room {
			break
		}
	}
	out.WriteString(opening)
	writeWithin(out, sections, room)
}

func (m Markdown) lists(v *review) []section {
	return []section{
		{items: bullets(v.findings(Redeploy, Refusal)), noun: "refusal"},
		{title: "Removed", items: bullets(m.removals(v)), noun: "removal"},
		{title: "Taken over", items: bullets(m.adoptions(v)), noun: "line"},
		{title: "Images", items: bullets(m.images(v)), noun: "image"},
		{title: "Pods that restart", items: bullets(m.restarts(v)), noun: "line"},
		{title: "Good to know", items: bullets(v.findings(Warning, CRD, Unchecked)), noun: "note"},
	}
}

func (m Markdown) details(v *review, lineLimit int) []section {
	return []section{
		{title: "Shared changes", items: m.sharedSections(v, lineLimit), noun: "shared change"},
		{title: "Changed", items: m.objectSections(v, Modify, lineLimit), noun: "changed object"},
		{title: "Added", items: m.objectSections(v, Add, lineLimit), noun: "added object"},
		{items: m.explanation(lineLimit), noun: "explanation"},
	}
}

func bullets(items []string) []string {
	for i, item := range items {
		items[i] = "- " + item + "\n"
	}
	return items
}

func (m Markdown) explanation(lineLimit int) []string {
	if len(m.Explain) == 0 {
		return nil
	}
	lines := make([]string, len(m.Explain))
	for i, line := range m.Explain {
		lines[i] = shorten(printable(line), 2*maxLine)
	}
	return []string{collapsed("What the rules did", fenced("text", atMost(lines, 4*lineLimit)))}
}

func (s section) header() string {
	if s.title == "" {
		return ""
	}
	return "**" + s.title + "**\n\n"
}

func (s section) size() int {
	if len(s.items) == 0 {
		return 0
	}
	size := len(s.header()) + len("\n")
	for _, item := range s.items {
		size += len(item)
	}
	return size
}

func totalSize(sections []section) int {
	total := 0
	for _, s := range sections {
		total += s.size()
	}
	return total
}

// writeWithin writes as much as fits in room, and says what it left out. The
// earlier sections come first, but none may take all from those that follow.
func writeWithin(out *bytes.Buffer, sections []section, room int) {
	if totalSize(sections) > room {
		room -= len(leftOutNotice(sections))
	}
	if room < 0 && totalSize(sections) > 0 {
		out.WriteString("*Details left out.*\n\n")
		return
	}
	leftOut := make([]section, len(sections))
	for i, s := range sections {
		reserved := min(totalSize(sections[i+1:]), room/3)
		shown, dropped := s.within(room - reserved)
		if len(shown.items) > 0 {
			out.WriteString(shown.header() + strings.Join(shown.items, "") + "\n")
		}
		room -= shown.size()
		leftOut[i] = dropped
	}
	out.WriteString(leftOutNotice(leftOut))
}

// within splits s into the items that fit in room and the others.
func (s section) within(room int) (shown, dropped section) {
	if s.size() <= room {
		return s, section{}
	}
	shown = section{title: s.title}
	dropped = section{title: s.title, noun: s.noun}
	room -= len(s.header()) + len("\n")
	for _, item := range s.items {
		if len(item) <= room {
			shown.items = append(shown.items, item)
			room -= len(item)
		} else {
			dropped.items = append(dropped.items, item)
		}
	}
	return shown, dropped
}

func leftOutNotice(sections []section) string {
	var parts []string
	for _, s := range sections {
		if len(s.items) == 0 {
			continue
		}
		part := plural(len(s.items), s.noun)
		if s.noun == "line" {
			part += ` of "` + s.title + `"`
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return ""
	}
	return "*Left out for lack of room: " + strings.Join(parts, ", ") + ". `--output diff` shows every change.*\n\n"
}
