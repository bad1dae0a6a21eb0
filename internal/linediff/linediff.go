// Package linediff compares two texts line by line, in about linear time.
package linediff

import "strings"

// Mark is the first column of a line in a diff.
type Mark byte

// The marks.
const (
	Kept     Mark = ' '
	Deleted  Mark = '-'
	Inserted Mark = '+'
)

// Line is one line of a diff.
type Line struct {
	Mark Mark
	Text string
}

// Diff is every line of two texts.
type Diff []Line

// Texts compares two texts. As in helm-diff, an empty text is one empty line.
func Texts(before, after string) Diff {
	return Lines(strings.Split(before, "\n"), strings.Split(after, "\n"))
}

// Lines returns a shortest diff, unless thousands of lines have moved. Then it
// settles for one that is quick to find.
func Lines(before, after []string) Diff {
	shorter := min(len(before), len(after))
	head := 0
	for head < shorter && before[head] == after[head] {
		head++
	}
	tail := 0
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	a := before[head : len(before)-tail]
	b := after[head : len(after)-tail]

	d := make(Diff, 0, max(len(before), len(after)))
	d = d.with(Kept, before[:head]...)
	var next position
	for _, common := range commonLines(a, b) {
		d = d.with(Deleted, a[next.a:common.a]...)
		d = d.with(Inserted, b[next.b:common.b]...)
		d = d.with(Kept, a[common.a])
		next = position{a: common.a + 1, b: common.b + 1}
	}
	d = d.with(Deleted, a[next.a:]...)
	d = d.with(Inserted, b[next.b:]...)
	return d.with(Kept, before[len(before)-tail:]...)
}

func (d Diff) with(mark Mark, texts ...string) Diff {
	for _, text := range texts {
		d = append(d, Line{Mark: mark, Text: text})
	}
	return d
}

// Edits counts the deleted and inserted lines.
func (d Diff) Edits() int {
	count := 0
	for _, line := range d {
		if line.Mark != Kept {
			count++
		}
	}
	return count
}

// EditedBytes is the size of the deleted and inserted lines.
func (d Diff) EditedBytes() int {
	size := 0
	for _, line := range d {
		if line.Mark != Kept {
			size += len(line.Text)
		}
	}
	return size
}

// Gap is the mark of a line that stands for lines left out by [Diff.Around].
const Gap Mark = '.'

// Around returns the edits with context lines on each side, and a [Gap] in
// place of each run of other lines.
func (d Diff) Around(context int) Diff {
	var shown Diff
	distances := d.distances()
	for i, line := range d {
		switch {
		case distances[i] <= context:
			shown = append(shown, line)
		case i == 0 || distances[i-1] <= context:
			shown = append(shown, Line{Mark: Gap})
		}
	}
	return shown
}

// distances says how far each line is from the nearest edit.
func (d Diff) distances() []int {
	distances := make([]int, len(d))
	sinceEdit := len(d)
	for i, line := range d {
		sinceEdit++
		if line.Mark != Kept {
			sinceEdit = 0
		}
		distances[i] = sinceEdit
	}
	for i := len(d) - 2; i >= 0; i-- {
		distances[i] = min(distances[i], distances[i+1]+1)
	}
	return distances
}

// FewestEdits is a cheap lower bound on the edits between two texts.
func FewestEdits(before, after string) int {
	surplus := map[string]int{}
	for text := range strings.SplitSeq(before, "\n") {
		surplus[text]++
	}
	for text := range strings.SplitSeq(after, "\n") {
		surplus[text]--
	}
	edits := 0
	for _, count := range surplus {
		edits += max(count, -count)
	}
	return edits
}
