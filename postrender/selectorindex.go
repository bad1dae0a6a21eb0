package postrender

import (
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// selectorIndex finds the few selectors, of thousands, that a relabelling may break.
// Each is filed under a label that such pods must have, before or after.
type selectorIndex struct {
	// everywhere has all selectors, for pods whose namespace is unknown.
	everywhere  map[label][]int
	byNamespace map[string]map[label][]int
}

// label with anyValue set stands for every value of its key.
type label struct {
	key, value string
	anyValue   bool
}

func newSelectorIndex(selectors []selector) selectorIndex {
	uses := map[label]int{}
	for _, s := range selectors {
		for _, r := range s.requirements {
			for _, l := range r.labels() {
				uses[l]++
			}
		}
	}
	index := selectorIndex{everywhere: map[label][]int{}, byNamespace: map[string]map[label][]int{}}
	seen := map[string]bool{}
	for i, s := range selectors {
		identity := fmt.Sprintf("%q %q", s.namespace, s.requirements)
		if seen[identity] {
			continue
		}
		seen[identity] = true
		if index.byNamespace[s.namespace] == nil {
			index.byNamespace[s.namespace] = map[label][]int{}
		}
		for _, l := range s.tellingLabels(uses) {
			index.everywhere[l] = append(index.everywhere[l], i)
			index.byNamespace[s.namespace][l] = append(index.byNamespace[s.namespace][l], i)
		}
	}
	return index
}

// labels returns the labels that the requirement speaks of.
func (r requirement) labels() []label {
	if r.Operator == Exists || r.Operator == DoesNotExist {
		return []label{{key: r.key, anyValue: true}}
	}
	labels := make([]label, len(r.Values))
	for i, value := range r.Values {
		labels[i] = label{key: r.key, value: value}
	}
	return labels
}

// tellingLabels returns the rarest labels of which a selected pod must have
// one. If s demands none, it returns those that would take a pod away from it.
func (s selector) tellingLabels(uses map[label]int) []label {
	var rarest, forbidden []label
	fewest := 0
	for _, r := range s.requirements {
		labels := r.labels()
		if r.Operator != In && r.Operator != Exists {
			forbidden = append(forbidden, labels...)
			continue
		}
		count := 0
		for _, l := range labels {
			count += uses[l]
		}
		if rarest == nil || count < fewest {
			rarest = labels
			fewest = count
		}
	}
	if rarest == nil {
		return forbidden
	}
	return rarest
}

// candidates returns indexes of selectors, in the order of the stream.
func (index selectorIndex) candidates(change relabelling) []int {
	shelves := []map[label][]int{index.byNamespace[change.namespace], index.byNamespace[""]}
	if change.namespace == "" {
		shelves = []map[label][]int{index.everywhere}
	}
	var found []int
	for _, entry := range slices.Concat(yamledit.Entries(change.before), yamledit.Entries(change.after)) {
		for _, shelf := range shelves {
			found = append(found, shelf[label{key: entry.Name, value: yamledit.Text(entry.Value)}]...)
			found = append(found, shelf[label{key: entry.Name, anyValue: true}]...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
