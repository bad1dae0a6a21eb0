package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/linediff"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

const (
	contextLines = 2
	// maxLine is the longest line that is shown whole, and margin how much of a
	// longer one is shown on each side of its change.
	maxLine = 200
	margin  = 40
)

// lines returns the changed lines of f, with a little context.
func (f Field) lines() linediff.Diff {
	lines := linediff.Lines(valueLines(f.Key, f.Old), valueLines(f.Key, f.New))
	if lines.Edits() == 0 { // the change is in white space at the end
		lines = linediff.Lines([]string{string(yamledit.JSON(f.Old))}, []string{string(yamledit.JSON(f.New))})
	}
	return lines.Around(contextLines)
}

// valueLines writes a value as YAML, under its key or as an item. Text of
// several lines is always shown line by line.
func valueLines(key string, value *node) []string {
	if value == nil {
		return nil
	}
	lead := key + ":"
	if key == "" {
		lead = "-"
	}
	text := yamledit.Text(value)
	if isScalar(value) && !strings.Contains(text, "\n") {
		return []string{lead + " " + scalarText(value)}
	}
	if isScalar(value) {
		return append([]string{lead + " |"}, indented(text)...)
	}
	text, err := Marshal(value, SortNone)
	if err != nil || len(yamledit.Resolve(value).Content) == 0 {
		return []string{lead + " " + string(yamledit.JSON(value))}
	}
	lines := indented(text)
	if key == "" {
		lines[0] = "-" + lines[0][1:]
		return lines
	}
	return append([]string{lead}, lines...)
}

func indented(text string) []string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = "  " + line
	}
	return lines
}

// scalarText quotes a string only where it could be taken for another value.
func scalarText(value *node) string {
	if yamledit.TypeOf(value) != yamledit.String {
		return string(yamledit.JSON(value))
	}
	text := yamledit.Text(value)
	isPlain := yamledit.TypeOf(yamledit.NewPlain(text)) == yamledit.String && text == strings.TrimSpace(text)
	if isPlain {
		return text
	}
	return strconv.Quote(text)
}

func contextOf(entries []yamledit.Entry) linediff.Diff {
	var lines linediff.Diff
	for _, e := range entries {
		text := valueLines(e.Name, e.Value)
		if len(text) == 1 && len(text[0]) <= maxLine/2 {
			lines = append(lines, linediff.Line{Mark: linediff.Kept, Text: text[0]})
		}
	}
	return lines
}

// diffLines returns lines as they stand in a diff block, long ones cut round their change.
func diffLines(lines linediff.Diff) []string {
	texts := make([]string, len(lines))
	counterparts := counterpartsOf(lines)
	for i, line := range lines {
		if line.Mark == linediff.Gap {
			texts[i] = "  …"
			continue
		}
		text := printable(cutRound(line.Text, counterparts[i]))
		texts[i] = string(line.Mark) + " " + text
	}
	return texts
}

// counterpartsOf gives the nth line of a deleted run the nth of the inserted run after it, and the other way round.
func counterpartsOf(lines linediff.Diff) []string {
	counterparts := make([]string, len(lines))
	var deleted []int
	for i, line := range lines {
		switch {
		case line.Mark == linediff.Deleted:
			deleted = append(deleted, i)
		case line.Mark == linediff.Inserted && len(deleted) > 0:
			counterparts[i] = lines[deleted[0]].Text
			counterparts[deleted[0]] = line.Text
			deleted = deleted[1:]
		default:
			deleted = nil
		}
	}
	return counterparts
}

// cutRound cuts a long line down to where it differs from other.
func cutRound(line, other string) string {
	if len(line) <= maxLine {
		return line
	}
	shorter := min(len(line), len(other))
	head := 0
	for head < shorter && line[head] == other[head] {
		head++
	}
	tail := 0
	for head+tail < shorter && line[len(line)-1-tail] == other[len(other)-1-tail] {
		tail++
	}
	start := runeStart(line, max(head-margin, 0))
	end := runeStart(line, min(len(line)-tail+margin, len(line)))

	cut := line[start:end]
	if len(cut) > maxLine+margin {
		first := cut[:runeStart(cut, maxLine/2)]
		last := cut[runeStart(cut, len(cut)-maxLine/2):]
		cut = fmt.Sprintf("%s … (%d bytes left out) … %s", first, len(cut)-len(first)-len(last), last)
	}
	if start > 0 {
		cut = "…" + cut
	}
	if end < len(line) {
		cut += "…"
	}
	return cut
}

// atMost returns the first limit lines, and says how many more there are.
func atMost(lines []string, limit int) []string {
	if len(lines) <= limit+1 {
		return lines
	}
	return append(lines[:limit:limit], fmt.Sprintf("  … %d more lines left out", len(lines)-limit))
}
