package compare

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestDiffIsShortest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		size, variety := 1<<random.IntN(10), 1<<random.IntN(10)
		text := func() []string {
			lines := make([]string, 1+random.IntN(size))
			for i := range lines {
				lines[i] = strconv.Itoa(random.IntN(variety))
			}
			return lines
		}
		a, b := text(), text()
		d := diffText(strings.Join(a, "\n"), strings.Join(b, "\n"))
		if !slices.Equal(without(d, inserted), a) || !slices.Equal(without(d, deleted), b) {
			t.Fatalf("the diff of %v and %v is wrong: %v", a, b, d)
		}
		if want := len(a) + len(b) - 2*longestCommon(a, b); d.edits() != want {
			t.Fatalf("the diff of %v and %v has %d edits, want %d", a, b, d.edits(), want)
		}
	}
}

func without(d diff, m mark) (texts []string) {
	for _, l := range d {
		if l.mark != m {
			texts = append(texts, l.text)
		}
	}
	return texts
}

func longestCommon(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(row)
		for j, y := range b {
			if row[j+1] = max(row[j], above[j+1]); x == y {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}
