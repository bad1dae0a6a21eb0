package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// imageChange is an image and its successor. from is empty for a new image.
type imageChange struct{ from, to string }

// asMove returns the two starts of an image that keeps its name and tag, as it does when it moves to a mirror.
func (c imageChange) asMove() (move imageChange, isMove bool) {
	from, to := strings.Split(c.from, "/"), strings.Split(c.to, "/")
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
		isMove = true
	}
	start := func(parts []string) string { return strings.Join(append(parts, "…"), "/") }
	return imageChange{from: start(from), to: start(to)}, isMove
}

// images lists the changed images. Many that only move take one line, after the others.
func (m Markdown) images(v *review) []string {
	byObject := make([][]imageChange, len(v.objects))
	moved := map[imageChange]map[string]bool{}
	for i, o := range v.objects {
		byObject[i] = o.imageChanges()
		for _, change := range byObject[i] {
			move, isMove := change.asMove()
			if !isMove {
				continue
			}
			if moved[move] == nil {
				moved[move] = map[string]bool{}
			}
			moved[move][change.from] = true
		}
	}

	var changes, moves tally
	for i, o := range v.objects {
		for _, change := range byObject[i] {
			move, isMove := change.asMove()
			switch count := len(moved[move]); {
			case isMove && count >= fewestToShare:
				moves.add(fmt.Sprintf("%d images move from %s to %s", count, code(move.from), code(move.to)), o.Ref)
			case change.from == "":
				changes.add("New: "+imageCode(change.to), o.Ref)
			default:
				changes.add(imageCode(change.from)+" → "+imageCode(change.to), o.Ref)
			}
		}
	}
	var items []string
	for _, t := range []tally{changes, moves} {
		for _, text := range t.texts {
			items = append(items, text+" in "+m.names(slices.Compact(t.refs[text]), 2))
		}
	}
	return items
}

func (o *object) imageChanges() []imageChange {
	if o.Action == Add && !o.isSuppressed {
		return Field{New: o.After}.imageChanges()
	}
	var changes []imageChange
	for _, e := range o.edits {
		if !e.isCut {
			changes = append(changes, e.imageChanges()...)
		}
	}
	return changes
}

func (f Field) imageChanges() []imageChange {
	old, next := imagesIn(f.Key, f.Old), imagesIn(f.Key, f.New)
	gone, come := without(old, next), without(next, old)
	changes := make([]imageChange, len(come))
	for i, image := range come {
		changes[i].to = image
		if len(gone) == len(come) {
			changes[i].from = gone[i]
		}
	}
	return changes
}

// imageCode cuts a digest to the length at which tools show it.
func imageCode(image string) string {
	const shortDigest = len("@sha256:") + 12
	if at := strings.LastIndex(image, "@sha256:"); at >= 0 {
		image = shorten(image, at+shortDigest)
	}
	return code(image)
}

func without(texts, others []string) []string {
	excluded := make(map[string]bool, len(others))
	for _, other := range others {
		excluded[other] = true
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return excluded[text] })
}

func isImage(key string, value *node) bool {
	return (key == "image" || key == "imageName") && yamledit.TypeOf(value) == yamledit.String && !isMask(value)
}

func imagesIn(key string, value *node) []string {
	if isImage(key, value) {
		return []string{yamledit.Text(value)}
	}
	var images []string
	for _, e := range yamledit.Entries(value) {
		images = append(images, imagesIn(e.Name, e.Value)...)
	}
	for _, item := range yamledit.Items(value) {
		images = append(images, imagesIn("", item)...)
	}
	return images
}
