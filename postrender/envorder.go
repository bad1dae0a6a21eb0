package postrender

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// references returns the names that a variable's value refers to with $(NAME).
func references(variable *yamledit.Node) []string {
	value := strings.ReplaceAll(itemField(variable, "value"), "$$", "") // Kubernetes' escape
	var names []string
	for {
		_, rest, opens := strings.Cut(value, "$(")
		name, after, closes := strings.Cut(rest, ")")
		if !opens || !closes {
			return names
		}
		names = append(names, name)
		value = after
	}
}

// afterTheirReferences delays each patched variable until those that it refers
// to are defined, because Kubernetes expands only earlier ones. A variable of
// the chart that relied on a delayed one follows it.
func afterTheirReferences(variables, patch []*yamledit.Node) []*yamledit.Node {
	patched := map[string]bool{}
	for _, variable := range patch {
		if len(references(variable)) > 0 {
			patched[itemField(variable, "name")] = true
		}
	}
	if len(patched) == 0 {
		return variables
	}
	firstAt := ranks(yamledit.WithItems(nil, variables), func(variable *yamledit.Node) string { return itemField(variable, "name") })
	q := envQueue{
		variables: slices.Clone(variables),
		waitsFor:  make([]int, len(variables)),
		waiters:   map[int][]int{},
		done:      make([]bool, len(variables)),
	}
	for i, variable := range variables {
		for _, name := range references(variable) {
			at, exists := firstAt[name]
			isNeeded := at < i || at > i && patched[itemField(variable, "name")] // the chart's own order stands
			if exists && isNeeded && !q.done[at] {
				q.waitsFor[i]++
				q.waiters[at] = append(q.waiters[at], i)
			}
		}
		if q.waitsFor[i] == 0 {
			q.emit(i)
		}
	}
	if len(q.sorted) < len(variables) { // they refer to each other, so no order is right
		return variables
	}
	return q.sorted
}

// envQueue holds variables back, by index, until what they wait for is out.
type envQueue struct {
	variables, sorted []*yamledit.Node
	waitsFor          []int
	waiters           map[int][]int
	done              []bool
}

func (q *envQueue) emit(i int) {
	q.done[i] = true
	q.sorted = append(q.sorted, q.variables[i])
	for _, waiter := range q.waiters[i] {
		q.waitsFor[waiter]--
		if q.waitsFor[waiter] == 0 {
			q.variables[waiter] = yamledit.Unplaced(q.variables[waiter]) // it is the one that moves
			q.emit(waiter)
		}
	}
}
