package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/linediff"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// fewestToShare is how many objects must have a change for it to stand once.
const fewestToShare = 3

// sharedEdit is a change that several objects have in common.
type sharedEdit struct {
	path    string
	lines   linediff.Diff
	objects []*object
}

// findShared marks the edits that enough objects have, whichever item of a list they are in.
func findShared(objects []*object) []*sharedEdit {
	var candidates []*sharedEdit
	byChange := map[string]*sharedEdit{}
	for _, o := range objects {
		for _, e := range o.edits {
			general := e.generalized()
			id := fmt.Sprintf("%q %s %s", general.Path, JSONText(general.Old), JSONText(general.New))
			if holdsChangedMask(id) {
				continue // two masks that look alike may hide different values
			}
			if byChange[id] == nil {
				byChange[id] = &sharedEdit{path: e.Path.String(), lines: e.lines}
				candidates = append(candidates, byChange[id])
			}
			e.shared = byChange[id]
			e.shared.add(o, e, general)
		}
	}
	return slices.DeleteFunc(candidates, func(s *sharedEdit) bool { return !s.isShared() })
}

// generalized returns f without what sets it apart from the same change in
// another object: its place in a list, and the name of an image that only moves.
func (f Field) generalized() Field {
	f.Path = f.Path.AnyItem()
	if !isImage(f.Key, f.Old) || !isImage(f.Key, f.New) {
		return f
	}
	change := imageChange{from: yamledit.Text(f.Old), to: yamledit.Text(f.New)}
	if move, isMove := change.asMove(); isMove {
		f.Old, f.New = yamledit.NewString(move.from), yamledit.NewString(move.to)
	}
	return f
}

// add keeps the exact path and values for as long as all objects have the same.
func (s *sharedEdit) add(o *object, e *edit, general Field) {
	if s.path != e.Path.String() {
		s.path = general.Path.String()
	}
	isMove := general.New != e.New
	if isMove && !slices.Equal(s.lines, e.lines) {
		s.lines = general.lines()
	}
	if len(s.objects) == 0 || s.objects[len(s.objects)-1] != o {
		s.objects = append(s.objects, o)
	}
}

func (s *sharedEdit) isShared() bool { return s != nil && len(s.objects) >= fewestToShare }

// sharedGroup is the changes that one set of objects shares.
type sharedGroup struct {
	objects []*object
	hunks   []hunk
}

// groupByObjects returns the largest sets first.
func groupByObjects(edits []*sharedEdit) []*sharedGroup {
	var groups []*sharedGroup
	byObjects := map[string]*sharedGroup{}
	for _, s := range edits {
		addresses := fmt.Sprint(s.objects)
		group := byObjects[addresses]
		if group == nil {
			group = &sharedGroup{objects: s.objects}
			byObjects[addresses] = group
			groups = append(groups, group)
		}
		group.hunks = append(group.hunks, hunk{path: s.path, lines: s.lines})
	}
	slices.SortStableFunc(groups, func(a, b *sharedGroup) int { return len(b.objects) - len(a.objects) })
	return groups
}

// ownHunks shows the edits of an object that it does not share. One that it has
// in many items of a list stands once. Metadata matters least, and comes last.
func ownHunks(edits []*edit) []hunk {
	times := map[*sharedEdit]int{}
	for _, e := range edits {
		times[e.shared]++
	}
	isShown := map[*sharedEdit]bool{}
	var body, metadata []hunk
	for _, e := range edits {
		if e.shared.isShared() || isShown[e.shared] {
			continue
		}
		h := hunk{path: e.Path.String(), lines: e.lines, above: contextOf(e.Above), below: contextOf(e.Below)}
		if e.shared != nil && times[e.shared] >= fewestToShare {
			h = hunk{path: e.shared.path, lines: e.shared.lines, times: times[e.shared]}
			isShown[e.shared] = true
		}
		if strings.Contains("."+h.path, ".metadata.") {
			metadata = append(metadata, h)
		} else {
			body = append(body, h)
		}
	}
	return slices.Concat(body, metadata)
}
