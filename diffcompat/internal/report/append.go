package report

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// Append returns page followed by the report, within m.MaxBytes in all. If they
// do not fit, the largest reports are cut to one size. Any other text in page stays.
func (m Markdown) Append(page string, r *Report) string {
	var own bytes.Buffer
	m.Write(&own, r)
	if len(page)+own.Len() <= m.MaxBytes {
		return page + own.String()
	}

	parts := readPage(page)
	room := m.MaxBytes
	sizes := []int{own.Len()}
	for _, p := range parts {
		if p.sections == nil {
			room -= len(p.text)
		} else {
			sizes = append(sizes, len(p.text))
		}
	}
	share := fairShare(sizes, room)

	var out bytes.Buffer
	for _, p := range parts {
		if p.sections == nil || len(p.text) <= share {
			out.WriteString(p.text)
			continue
		}
		out.WriteString(p.heading)
		writeWithin(&out, p.sections, share-len(p.heading))
	}
	m.MaxBytes -= out.Len()
	m.Write(&out, r)
	return out.String()
}

// fairShare returns the largest size to which sizes can be cut and still fit in room together.
func fairShare(sizes []int, room int) int {
	slices.Sort(sizes)
	for i, size := range sizes {
		share := room / (len(sizes) - i)
		if size > share {
			return share
		}
		room -= size
	}
	return sizes[len(sizes)-1]
}

// pagePart is a report that has been read back, or other text, which has no sections.
type pagePart struct {
	text     string
	heading  string
	sections []section
}

func readPage(page string) []pagePart {
	var parts []pagePart
	for page != "" {
		part := readPart(page)
		parts = append(parts, part)
		page = page[len(part.text):]
	}
	return parts
}

// readPart reads the report at the start of page, or else one line.
func readPart(page string) pagePart {
	line, rest := cutAfter(page, "\n")
	isHeading := strings.HasPrefix(line, "### ") && strings.Contains(line, " to add, ") && strings.HasPrefix(rest, "\n")
	if !isHeading {
		return pagePart{text: line}
	}
	heading := line + "\n"
	rest = page[len(heading):]

	// A report with nothing in it has every section, with no items.
	nothing := newReview(&Report{})
	sections := slices.Concat(Markdown{}.lists(nothing), Markdown{}.details(nothing, 0))
	for i := range sections {
		sections[i].items, rest = sections[i].readItems(rest)
	}
	rest = readNotice(rest, sections)
	if totalSize(sections) == 0 && leftOutNotice(sections) == "" {
		return pagePart{text: line}
	}
	return pagePart{text: strings.TrimSuffix(page, rest), heading: heading, sections: sections}
}

// readItems reads the items of s if text starts with that section, and returns what follows it.
func (s section) readItems(text string) (items []string, rest string) {
	rest, found := strings.CutPrefix(text, s.header())
	if !found {
		return nil, text
	}
	end := "\n"
	if strings.HasPrefix(s.itemStart, collapsedStart) {
		end = collapsedEnd // a manifest's lines cannot fake it, because each has a mark in front
	}
	for strings.HasPrefix(rest, s.itemStart) {
		var item string
		item, rest = cutAfter(rest, end)
		items = append(items, item)
	}
	rest, endsInBlankLine := strings.CutPrefix(rest, "\n")
	if len(items) == 0 || !endsInBlankLine {
		return nil, text
	}
	return items, rest
}

// readNotice puts the counts of a [leftOutNotice] at the start of text into sections, and returns what follows it.
func readNotice(text string, sections []section) string {
	notice, rest := cutAfter(text, noticeEnd)
	counts, found := strings.CutPrefix(notice, noticeStart)
	if !found || !strings.HasSuffix(counts, noticeEnd) {
		return text
	}
	for phrase := range strings.SplitSeq(strings.TrimSuffix(counts, noticeEnd), ", ") {
		number, _, _ := strings.Cut(phrase, " ")
		count, _ := strconv.Atoi(number) // another word gives 0, which changes nothing
		for i, s := range sections {
			if s.counted(count) == phrase {
				sections[i].leftOut = count
			}
		}
	}
	return rest
}

// cutAfter cuts text after the first end, or at its own end.
func cutAfter(text, end string) (before, rest string) {
	_, rest, _ = strings.Cut(text, end)
	return text[:len(text)-len(rest)], rest
}
