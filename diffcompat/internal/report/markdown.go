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
	// itemStart is how each item begins.
	itemStart string
	// leftOut counts the items that there was no room for.
	leftOut int
}

// The fixed texts of a report, by which [readPage] finds its parts again.
const (
	bullet           = "- "
	collapsedStart   = "<details><summary>"
	collapsedEnd     = "\n</details>\n"
	explanationTitle = "What the rules did"
	noticeStart      = "*Left out for lack of room: "
	noticeEnd        = ". `--output diff` shows every change.*\n\n"
)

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
		bulletList("", "refusal", v.findings(Failure, Redeploy, Refusal)),
		bulletList("Removed", "removal", m.removals(v)),
		bulletList("Taken over", "line", m.adoptions(v)),
		bulletList("Images", "image", m.images(v)),
		bulletList("Pods that restart", "line", m.restarts(v)),
		bulletList("Good to know", "note", v.findings(Warning, CRD, Unchecked)),
	}
}

func (m Markdown) details(v *review, lineLimit int) []section {
	return []section{
		{title: "Shared changes", noun: "shared change", itemStart: collapsedStart, items: m.sharedSections(v, lineLimit)},
		{title: "Changed", noun: "changed object", itemStart: collapsedStart, items: m.objectSections(v, Modify, lineLimit)},
		{title: "Added", noun: "added object", itemStart: collapsedStart, items: m.objectSections(v, Add, lineLimit)},
		{noun: "explanation", itemStart: collapsedStart + explanationTitle, items: m.explanation(lineLimit)},
	}
}

func bulletList(title, noun string, lines []string) section {
	s := section{title: title, noun: noun, itemStart: bullet}
	for _, line := range lines {
		s.items = append(s.items, bullet+line+"\n")
	}
	return s
}

func (m Markdown) explanation(lineLimit int) []string {
	if len(m.Explain) == 0 {
		return nil
	}
	lines := make([]string, len(m.Explain))
	for i, line := range m.Explain {
		lines[i] = shorten(printable(line), 2*maxLine)
	}
	return []string{collapsed(explanationTitle, fenced("text", atMost(lines, 4*lineLimit)))}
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

// writeWithin writes as much as fits in room, and says what it left out.
func writeWithin(out *bytes.Buffer, sections []section, room int) {
	if totalSize(sections)+len(leftOutNotice(sections)) > room {
		room -= longestNotice(sections)
		if room < 0 && longestNotice(sections) > 0 {
			out.WriteString("*Details left out.*\n\n")
			return
		}
		sections = cutToFit(sections, room)
	}
	for _, s := range sections {
		if len(s.items) > 0 {
			out.WriteString(s.header() + strings.Join(s.items, "") + "\n")
		}
	}
	out.WriteString(leftOutNotice(sections))
}

// cutToFit serves the earlier sections first, but each leaves up to a third of the room to those that follow.
func cutToFit(sections []section, room int) []section {
	cut := make([]section, len(sections))
	for i, s := range sections {
		reserved := min(totalSize(sections[i+1:]), room/3)
		cut[i] = s.within(room - reserved)
		room -= cut[i].size()
	}
	return cut
}

// within returns s with only the items that fit in room.
func (s section) within(room int) section {
	room -= len(s.header()) + len("\n")
	var shown []string
	for _, item := range s.items {
		if len(item) > room {
			s.leftOut++
			continue
		}
		shown = append(shown, item)
		room -= len(item)
	}
	s.items = shown
	return s
}

// longestNotice is the size of the notice if every item is left out.
func longestNotice(sections []section) int {
	return len(leftOutNotice(cutToFit(sections, 0)))
}

func leftOutNotice(sections []section) string {
	var counts []string
	for _, s := range sections {
		if s.leftOut > 0 {
			counts = append(counts, s.counted(s.leftOut))
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return noticeStart + strings.Join(counts, ", ") + noticeEnd
}

// counted names a number of the items of s, as in "3 images".
func (s section) counted(count int) string {
	if s.noun == "line" {
		return plural(count, s.noun) + ` of "` + s.title + `"`
	}
	return plural(count, s.noun)
}
