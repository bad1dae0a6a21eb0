package report

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/linediff"
)

const crdKind = "CustomResourceDefinition"

// review is a report, sorted into what a reviewer wants to know.
type review struct {
	*Report
	objects []*object
	shared  []*sharedGroup
}

// object is a changed object with what may be shown of it.
type object struct {
	Item
	edits []*edit
	// hunks show the edits that do not stand among the shared ones.
	hunks []hunk
	// text is the whole of an added object.
	text linediff.Diff
	// restartCauses say what changed in the pod template.
	restartCauses []string
	// rewordings counts the descriptions in a CRD's schema that changed and are not shown.
	rewordings   int
	isSuppressed bool
}

// edit is a changed field and its lines.
type edit struct {
	Field
	lines linediff.Diff
	// isCut says that some of its lines are suppressed.
	isCut  bool
	shared *sharedEdit
}

func newReview(r *Report) *review {
	v := &review{Report: r}
	for _, item := range r.Items {
		v.objects = append(v.objects, r.newObject(item))
	}
	v.shared = groupByObjects(findShared(v.objects))
	for _, o := range v.objects {
		o.hunks = ownHunks(o.edits)
	}
	return v
}

func (r *Report) newObject(item Item) *object {
	o := &object{Item: item, isSuppressed: r.suppressesKind(item)}
	checksums := checksumLabels{}
	o.Before, o.After = checksums.replace(item.Before), checksums.replace(item.After)
	switch {
	case o.isSuppressed:
		o.Before, o.After = nil, nil
	case item.Action == Add:
		o.text, o.isSuppressed = r.withoutSuppressed(addedText(o.After), 0)
	case item.Action == Modify:
		for _, field := range o.withoutRewordings(Fields(o.Before, o.After)) {
			r.addField(o, field)
		}
	}
	return o
}

// withoutRewordings sets aside a CRD's changed descriptions, if they would drown its real changes.
func (o *object) withoutRewordings(fields []Field) []Field {
	const few = 5
	if o.Key.Kind != crdKind {
		return fields
	}
	others := slices.DeleteFunc(slices.Clone(fields), func(f Field) bool {
		return f.Key == "description" && (isScalar(f.Old) || isScalar(f.New))
	})
	if len(fields)-len(others) <= few {
		return fields
	}
	o.rewordings = len(fields) - len(others)
	return others
}

func addedText(n *node) linediff.Diff {
	text, _ := Marshal(n, SortNone) // it fails only for what no parser gives
	return linediff.Lines(nil, strings.Split(strings.TrimSuffix(text, "\n"), "\n"))
}

func (r *Report) addField(o *object, field Field) {
	if cause := o.restartCause(field); cause != "" {
		if !slices.Contains(o.restartCauses, cause) {
			o.restartCauses = append(o.restartCauses, cause)
		}
		if cause == checksumCause {
			return
		}
	}
	// The patterns of SuppressLines are written for the lines of the diff format,
	// so a text that they touch is not taken apart, and no line gets a new neighbour.
	depth := len(field.Path) - 1
	parts := []Field{field}
	if o.Key.Kind != "Secret" && !r.suppressesPartOf(field, depth) {
		parts = field.inside()
	}
	for _, part := range parts {
		if len(r.SuppressLines) > 0 {
			part.Above, part.Below = nil, nil
		}
		lines, isCut := r.withoutSuppressed(part.lines(), depth)
		o.isSuppressed = o.isSuppressed || isCut
		if lines.Edits() > 0 {
			o.edits = append(o.edits, &edit{Field: part, lines: lines, isCut: isCut})
		}
	}
}

func (r *Report) suppressesPartOf(field Field, depth int) bool {
	if len(r.SuppressLines) == 0 {
		return false
	}
	_, isCut := r.withoutSuppressed(field.lines(), depth)
	return isCut
}

// withoutSuppressed tries each line as it is, and as the diff format would indent it.
func (r *Report) withoutSuppressed(lines linediff.Diff, depth int) (_ linediff.Diff, isCut bool) {
	if len(r.SuppressLines) == 0 {
		return lines, false
	}
	indent := strings.Repeat("  ", max(depth, 0))
	edits := lines.Edits()
	lines = slices.DeleteFunc(lines, func(line linediff.Line) bool {
		return r.suppressesLine(line.Text) || r.suppressesLine(indent+line.Text)
	})
	return lines, lines.Edits() < edits
}
