package compare

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// mark is the first column of a line in a diff.
type mark byte

const (
	kept     mark = ' '
	deleted  mark = '-'
	inserted mark = '+'
)

type line struct {
	mark mark
	text string
}

// diff is every line of two texts.
type diff []line

func (d diff) edits() (n int) {
	for _, l := range d {
		if l.mark != kept {
			n++
		}
	}
	return n
}

func (d diff) editedBytes() (n int) {
	for _, l := range d {
		if l.mark != kept {
			n += len(l.text)
		}
	}
	return n
}

func (d diff) with(m mark, texts ...string) diff {
	for _, text := range texts {
		d = append(d, line{m, text})
	}
	return d
}

// diffText returns a shortest diff. As in helm-diff, an empty text is one empty line.
func diffText(before, after string) diff {
	a, b := strings.Split(before, "\n"), strings.Split(after, "\n")
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	d := make(diff, 0, max(len(a), len(b))).with(kept, a[:head]...)
	end := a[len(a)-tail:]
	a, b = a[head:len(a)-tail], b[head:len(b)-tail]
	i, j := 0, 0
	for _, at := range commonLines(a, b) {
		d = d.with(deleted, a[i:at.a]...).with(inserted, b[j:at.b]...).with(kept, a[at.a])
		i, j = at.a+1, at.b+1
	}
	return d.with(deleted, a[i:]...).with(inserted, b[j:]...).with(kept, end...)
}

type position struct{ a, b int }

// commonLines returns a longest common subsequence. The library compares runes,
// so each line becomes one. Lines that only one side has are left out first,
// which leaves next to no search for most changes, however many they are.
func commonLines(a, b []string) []position {
	const afterSurrogates, absent = 0xe000, -1
	symbols := make(map[string]rune, len(a))
	for _, text := range a {
		symbols[text] = absent
	}
	next := rune(afterSurrogates)
	for _, text := range b {
		if symbols[text] == absent && next <= utf8.MaxRune {
			symbols[text] = next
			next++
		}
	}
	// Working backwards settles most ties as helm-diff does.
	encode := func(lines []string) (runes []rune, indexes []int) {
		for i, text := range slices.Backward(lines) {
			if symbol := symbols[text]; symbol > 0 {
				runes, indexes = append(runes, symbol), append(indexes, i)
			}
		}
		return runes, indexes
	}
	runesA, inA := encode(a)
	runesB, inB := encode(b)
	common := make([]position, 0, min(len(inA), len(inB)))
	// With no timeout, the library takes no shortcut that could lengthen the diff.
	for _, run := range new(diffmatchpatch.DiffMatchPatch).DiffMainRunes(runesA, runesB, false) {
		for range run.Text {
			if run.Type == diffmatchpatch.DiffEqual {
				common = append(common, position{inA[0], inB[0]})
			}
			if run.Type != diffmatchpatch.DiffInsert {
				inA = inA[1:]
			}
			if run.Type != diffmatchpatch.DiffDelete {
				inB = inB[1:]
			}
		}
	}
	slices.Reverse(common)
	return common
}

// fewestEdits is a cheap lower bound on the edits between two texts.
func fewestEdits(before, after string) (n int) {
	surplus := map[string]int{}
	for text := range strings.SplitSeq(before, "\n") {
		surplus[text]++
	}
	for text := range strings.SplitSeq(after, "\n") {
		surplus[text]--
	}
	for _, count := range surplus {
		n += max(count, -count)
	}
	return n
}
