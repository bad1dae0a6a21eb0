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

// review is a report, sorted into what a reviewer wants to know.
type review struct {
	*Report
	objects []*object
	shared  []*sharedEdit
}

// object is a changed object with what may be shown of it.
type object struct {
	Item
	edits []*edit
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
	lines  linediff.Diff
	shared *sharedEdit
}

// sharedEdit is a change that several objects have in common.
type sharedEdit struct {
	path    string
	lines   linediff.Diff
	objects []*object
}

func newReview(r *Report) *review {
	v := &review{Report: r}
	for _, item := range r.Items {
		v.objects = append(v.objects, r.newObject(item))
	}
	v.findShared()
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
		o.text = r.withoutSuppressed(o, addedText(o.After), 0)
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
	if o.Key.Kind != "CustomResourceDefinition" {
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
	if cause := restartCause(field); o.Restarts && cause != "" {
		if !slices.Contains(o.restartCauses, cause) {
			o.restartCauses = append(o.restartCauses, cause)
		}
		if cause == checksumCause {
			return
		}
	}
	depth := len(field.Path) - 1
	parts := []Field{field}
	if o.Key.Kind != "Secret" && !r.suppressesAny(field.lines, depth) {
		parts = field.inside()
	}
	for _, part := range parts {
		if len(r.SuppressLines) > 0 {
			part.Above, part.Below = nil, nil
		}
		lines := r.withoutSuppressed(o, part.lines(), depth)
		if lines.Edits() > 0 {
			o.edits = append(o.edits, &edit{Field: part, lines: lines})
		}
	}
}

// suppressesAt also tries a line as the diff format would indent it, for which the patterns were written.
func (r *Report) suppressesAt(line linediff.Line, depth int) bool {
	return r.suppressesLine(line.Text) || r.suppressesLine(strings.Repeat("  ", max(depth, 0))+line.Text)
}

func (r *Report) suppressesAny(lines func() linediff.Diff, depth int) bool {
	return len(r.SuppressLines) > 0 && slices.ContainsFunc(lines(), func(line linediff.Line) bool { return r.suppressesAt(line, depth) })
}

func (r *Report) withoutSuppressed(o *object, lines linediff.Diff, depth int) linediff.Diff {
	if len(r.SuppressLines) == 0 {
		return lines
	}
	edits := lines.Edits()
	lines = slices.DeleteFunc(lines, func(line linediff.Line) bool { return r.suppressesAt(line, depth) })
	o.isSuppressed = o.isSuppressed || lines.Edits() < edits
	return lines
}

const checksumCause = "checksum"

// restartCause says in a word what field changes in a pod template, or is empty if it is outside one.
func restartCause(field Field) string {
	spec, _ := field.Path.CutKey("spec")
	template, inTemplate := spec.CutKey("template")
	if !inTemplate {
		return ""
	}
	metadata, _ := template.CutKey("metadata")
	_, isLabel := metadata.CutKey("labels")
	_, isAnnotation := metadata.CutKey("annotations")
	switch {
	case isLabel:
		return "labels"
	case isAnnotation && isChecksum(field.Key):
		return checksumCause
	case isAnnotation:
		return "annotations"
	case field.Key == "image":
		return "image"
	}
	return "pod spec"
}

func isChecksum(key string) bool {
	return strings.HasPrefix(key, "checksum/") || strings.HasSuffix(key, "/checksum") || key == "checksum"
}

// checksumLabels numbers the checksums of one object. A chart's digest of its
// Secret tells a reviewer nothing, and a weak Secret can be guessed against it.
type checksumLabels map[string]int

func (labels checksumLabels) replace(object *node) *node {
	if object == nil {
		return nil
	}
	return yamledit.Walk(object, func(key string, n *node) *node {
		if key != "annotations" && key != "podAnnotations" {
			return n
		}
		annotations := yamledit.EditMap(n)
		for _, e := range yamledit.Entries(n) {
			if isChecksum(e.Name) {
				annotations.SetString(e.Name, labels.of(e.Value))
			}
		}
		return annotations.Node()
	})
}

func (labels checksumLabels) of(value *node) string {
	text := string(yamledit.JSON(value))
	if labels[text] == 0 {
		labels[text] = len(labels) + 1
	}
	return fmt.Sprintf("(checksum %d)", labels[text])
}

// findShared marks the edits that enough objects have, whichever item of a list they are in.
func (v *review) findShared() {
	var candidates []*sharedEdit
	byChange := map[string]*sharedEdit{}
	for _, o := range v.objects {
		for _, e := range o.edits {
			general := e.Path.AnyItem().String()
			id := fmt.Sprintf("%q %t %s %t %s", general, e.Old == nil, yamledit.JSON(e.Old), e.New == nil, yamledit.JSON(e.New))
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
	v.shared = slices.DeleteFunc(candidates, func(s *sharedEdit) bool { return !s.isShared() })
	slices.SortStableFunc(v.shared, func(a, b *sharedEdit) int { return len(b.objects) - len(a.objects) })
}

func (s *sharedEdit) add(o *object, e *edit, generalPath string) {
	if s.path != e.Path.String() {
		s.path = generalPath
	}
	if len(s.objects) == 0 || s.objects[len(s.objects)-1] != o {
		s.objects = append(s.objects, o)
	}
}

func (s *sharedEdit) isShared() bool { return s != nil && len(s.objects) >= fewestToShare }

// ownEdits are those that do not stand among the shared ones. Metadata matters least, and comes last.
func (o *object) ownEdits() []*edit {
	var body, metadata []*edit
	for _, e := range o.edits {
		_, isMetadata := e.Path.CutKey("metadata")
		switch {
		case e.shared.isShared():
		case isMetadata:
			metadata = append(metadata, e)
		default:
			body = append(body, e)
		}
	}
	return slices.Concat(body, metadata)
}
