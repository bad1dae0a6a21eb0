// Package spelling finds the word that someone meant to type.
package spelling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord keeps the quadratic comparison away from text that is no word.
const longestWord = 100

// Nearest returns the valid word that is closest to word, if it is at most
// typos edits away. Letter case does not count.
func Nearest(word string, valid []string, typos int) (string, bool) {
	if len(word) > longestWord || len(valid) == 0 {
		return "", false
	}
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(other))
	}
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	return nearest, distance(nearest) <= typos
}

// Unknown returns an error that suggests the nearest valid word, or else lists them all.
func Unknown(what, word string, valid []string) error {
	if nearest, ok := Nearest(word, valid, max(2, len(word)/3)); ok {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, word, nearest)
	}
	return fmt.Errorf("unknown %s %q; it must be one of %s", what, word, strings.Join(valid, ", "))
}
