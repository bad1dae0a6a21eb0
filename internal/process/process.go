// Package process looks at other running programs, where the system allows it.
package process

import "iter"

// Process is a running program.
type Process struct {
	ID, ParentID int
	// Path is the program's file.
	Path string
	// Args start with the name under which the program was run.
	Args []string
	// Env is the environment that it started with. It is empty on Windows.
	Env []string
}

// Ancestors yields the process with this id, then its parent, and so on.
// It ends at the first that cannot be read.
func Ancestors(id int) iter.Seq[Process] {
	const deepest = 8 // a reused id could make a loop
	return func(yield func(Process) bool) {
		for range deepest {
			p, err := Read(id)
			if err != nil || !yield(p) {
				return
			}
			id = p.ParentID
		}
	}
}

// Family returns id and the ids of all its descendants.
func Family(id int) []int {
	family := []int{id}
	for _, child := range children(id) {
		family = append(family, Family(child)...)
	}
	return family
}
