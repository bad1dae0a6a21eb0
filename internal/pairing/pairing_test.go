package pairing_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/pairing"
)

func whole(s string) string { return s }

func initial(s string) string { return strings.Trim(s[:1], "?") }

func TestMatch(t *testing.T) {
	for name, c := range map[string]struct {
		these, others string
		partners      []int
		unmatched     string
	}{
		"the strictest identity wins": {these: "a1 a2", others: "a2 a3", partners: []int{1, 0}},
		"equals pair in order":        {these: "a a a", others: "b a a", partners: []int{1, 2, pairing.None}, unmatched: "b"},
		"no identity":                 {these: "?1", others: "?2", partners: []int{pairing.None}, unmatched: "?2"},
		"no others":                   {these: "a", partners: []int{pairing.None}},
	} {
		t.Run(name, func(t *testing.T) {
			others := strings.Fields(c.others)
			partners := pairing.Match(strings.Fields(c.these), others, whole, initial)
			unmatched := strings.Join(pairing.Unmatched(others, partners), " ")
			if !slices.Equal(partners, c.partners) || unmatched != c.unmatched {
				t.Errorf("got %v and %q, want %v and %q", partners, unmatched, c.partners, c.unmatched)
			}
		})
	}
}

func TestEachThingIsIdentifiedOnceARound(t *testing.T) {
	things := slices.Repeat([]string{"a"}, 1000)
	calls := 0
	pairing.Match(things, things, func(s string) string {
		calls++
		return s
	})
	if calls != 2*len(things) {
		t.Errorf("%d calls for %d things a side", calls, len(things))
	}
}
