package linediff

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// maxExactEdits bounds the exact search, whose time grows with the square of the edits.
	maxExactEdits = 2048
	// window is how many lines of each side the quick search compares at once.
	window = 256
	// anchorRounds is how often the quick search splits a stretch at its unique lines.
	anchorRounds = 3
)

// position is a place in each of the two sides.
type position struct{ a, b int }

// commonLines returns a common subsequence. The library compares runes, so each
// line becomes one. Lines that only one side has are left out first, which
// leaves next to no search for most changes, however many they are.
func commonLines(a, b []string) []position {
	symbols := sharedSymbols(a, b)
	runesA, linesA := encodeBackwards(a, symbols)
	runesB, linesB := encodeBackwards(b, symbols)

	common := commonRunes(runesA, runesB)
	for i, at := range common {
		common[i] = position{a: linesA[at.a], b: linesB[at.b]}
	}
	slices.Reverse(common)
	return common
}

// sharedSymbols gives a positive rune to each line that both sides have.
func sharedSymbols(a, b []string) map[string]rune {
	const afterSurrogates, onlyInA = 0xe000, -1
	symbols := make(map[string]rune, len(a))
	for _, text := range a {
		symbols[text] = onlyInA
	}
	next := rune(afterSurrogates)
	for _, text := range b {
		if symbols[text] == onlyInA && next <= utf8.MaxRune {
			symbols[text] = next
			next++
		}
	}
	return symbols
}

// encodeBackwards starts at the end, which settles most ties as helm-diff does.
func encodeBackwards(lines []string, symbols map[string]rune) (runes []rune, indexes []int) {
	for i, text := range slices.Backward(lines) {
		if symbol := symbols[text]; symbol > 0 {
			runes = append(runes, symbol)
			indexes = append(indexes, i)
		}
	}
	return runes, indexes
}

func commonRunes(a, b []rune) []position {
	s := search{a: a, b: b}
	end := position{a: len(a), b: len(b)}
	if len(a)+len(b) <= maxExactEdits {
		return s.exact(position{}, end)
	}
	common := s.quick(position{}, end, anchorRounds)
	if edits := len(a) + len(b) - 2*len(common); edits > maxExactEdits {
		return common
	}
	return s.exact(position{}, end)
}

// search finds common subsequences in the stretches of two sides.
type search struct{ a, b []rune }

// exact returns a longest one.
func (s search) exact(from, to position) []position {
	// With no timeout, the library takes no shortcut that could lengthen the diff.
	runs := new(diffmatchpatch.DiffMatchPatch).DiffMainRunes(s.a[from.a:to.a], s.b[from.b:to.b], false)
	var common []position
	at := from
	for _, run := range runs {
		for range run.Text {
			if run.Type == diffmatchpatch.DiffEqual {
				common = append(common, at)
			}
			if run.Type != diffmatchpatch.DiffInsert {
				at.a++
			}
			if run.Type != diffmatchpatch.DiffDelete {
				at.b++
			}
		}
	}
	return common
}

// quick is patience diff: it pairs the lines that each side has once, and then
// searches between them.
func (s search) quick(from, to position, rounds int) []position {
	if from.a == to.a || from.b == to.b {
		return nil
	}
	if rounds == 0 || max(to.a-from.a, to.b-from.b) <= window {
		return s.byWindows(from, to)
	}
	var common []position
	for _, anchor := range longestRising(s.uniqueInBoth(from, to)) {
		common = append(common, s.quick(from, anchor, rounds-1)...)
		common = append(common, anchor)
		from = position{a: anchor.a + 1, b: anchor.b + 1}
	}
	return append(common, s.quick(from, to, rounds-1)...)
}

// byWindows walks along both sides, and keeps the first half of what it finds
// in each window: the second half was chosen without seeing what follows.
func (s search) byWindows(from, to position) []position {
	var common []position
	for from.a < to.a && from.b < to.b {
		end := position{a: min(from.a+window, to.a), b: min(from.b+window, to.b)}
		found := s.exact(from, end)
		if end == to {
			return append(common, found...)
		}
		next := position{a: min(from.a+window/2, to.a), b: min(from.b+window/2, to.b)}
		if len(found) > 0 {
			found = found[:(len(found)+1)/2]
			last := found[len(found)-1]
			next = position{a: last.a + 1, b: last.b + 1}
		}
		if progress := next.a - from.a + next.b - from.b; progress < window/4 {
			next = end // so little is common here that another look is not worth its time
		}
		common = append(common, found...)
		from = next
	}
	return common
}

// uniqueInBoth lists, in the order of a, the runes that each side has just once.
func (s search) uniqueInBoth(from, to position) []position {
	inA := uniquePlaces(s.a, from.a, to.a)
	inB := uniquePlaces(s.b, from.b, to.b)
	var unique []position
	for i := from.a; i < to.a; i++ {
		j, found := inB[s.a[i]]
		if found && j != repeated && inA[s.a[i]] != repeated {
			unique = append(unique, position{a: i, b: j})
		}
	}
	return unique
}

const repeated = -1

func uniquePlaces(runes []rune, from, to int) map[rune]int {
	places := map[rune]int{}
	for i := from; i < to; i++ {
		if _, seen := places[runes[i]]; seen {
			places[runes[i]] = repeated
		} else {
			places[runes[i]] = i
		}
	}
	return places
}

// longestRising returns the longest subsequence of positions in which b rises.
func longestRising(positions []position) []position {
	var ends []int // ends[n] is where the best subsequence of n+1 ends
	previous := make([]int, len(positions))
	for i, p := range positions {
		length := sort.Search(len(ends), func(n int) bool { return positions[ends[n]].b > p.b })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		} else {
			ends[length] = i
		}
	}
	if len(ends) == 0 {
		return nil
	}
	rising := make([]position, len(ends))
	at := ends[len(ends)-1]
	for n := len(rising) - 1; n >= 0; n-- {
		rising[n] = positions[at]
		at = previous[at]
	}
	return rising
}
