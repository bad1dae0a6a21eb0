package linediff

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
		d := Texts(strings.Join(a, "\n"), strings.Join(b, "\n"))
		if !slices.Equal(without(d, Inserted), a) || !slices.Equal(without(d, Deleted), b) {
			t.Fatalf("the diff of %v and %v is wrong: %v", a, b, d)
		}
		if want := len(a) + len(b) - 2*longestCommon(a, b); d.Edits() != want {
			t.Fatalf("the diff of %v and %v has %d edits, want %d", a, b, d.Edits(), want)
		}
	}
}

func TestHugeChangeIsRightAndNearlyShortest(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, variety := range []int{2, 50, 1 << 30} {
		a := make([]string, 2400)
		for i := range a {
			a[i] = strconv.Itoa(random.IntN(variety))
		}
		shuffled := slices.Clone(a)
		random.Shuffle(len(a), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		for _, b := range [][]string{shuffled, slices.Concat(a[1100:], a[:1100]), shuffled[:100]} {
			d := Lines(a, b)
			if !slices.Equal(without(d, Inserted), a) || !slices.Equal(without(d, Deleted), b) {
				t.Fatalf("%d different lines: the diff is wrong", variety)
			}
			if shortest := len(a) + len(b) - 2*longestCommon(a, b); d.Edits() > 3*shortest {
				t.Errorf("%d different lines: %d edits where %d will do", variety, d.Edits(), shortest)
			}
		}
	}
}

func without(d Diff, m Mark) (texts []string) {
	for _, l := range d {
		if l.Mark != m {
			texts = append(texts, l.Text)
		}
	}
	return texts
}

func longestCommon(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(row)
		for j, y := range b {
			row[j+1] = max(row[j], above[j+1])
			if x == y {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}
