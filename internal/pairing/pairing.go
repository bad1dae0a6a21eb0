// Package pairing finds the counterparts in two lists of things.
package pairing

// None stands for the partner of a thing that has none.
const None = -1

// Match returns, for each of these, the index of its partner in others.
//
// Each identity is tried in turn on the things that are still single, so the
// strictest comes first. Things of one identity pair up in order, and the
// identity "" matches nothing. The time is linear in the two lengths.
func Match[T any](these, others []T, identities ...func(T) string) []int {
	partners := make([]int, len(these))
	for i := range partners {
		partners[i] = None
	}
	taken := make([]bool, len(others))
	pairsLeft := min(len(these), len(others))

	for _, identify := range identities {
		if pairsLeft == 0 {
			break
		}
		waiting := map[string][]int{}
		for i, other := range others {
			if !taken[i] {
				id := identify(other)
				waiting[id] = append(waiting[id], i)
			}
		}
		delete(waiting, "")

		for i, this := range these {
			if partners[i] != None {
				continue
			}
			id := identify(this)
			queue := waiting[id]
			if len(queue) == 0 {
				continue
			}
			partners[i] = queue[0]
			taken[queue[0]] = true
			waiting[id] = queue[1:]
			pairsLeft--
		}
	}
	return partners
}

// Unmatched returns the others that are not among partners, in order.
func Unmatched[T any](others []T, partners []int) []T {
	taken := make([]bool, len(others))
	for _, partner := range partners {
		if partner != None {
			taken[partner] = true
		}
	}
	var single []T
	for i, other := range others {
		if !taken[i] {
			single = append(single, other)
		}
	}
	return single
}
