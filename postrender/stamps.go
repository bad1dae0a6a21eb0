package postrender

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Labels are Kubernetes labels.
type Labels map[string]string

// Annotations are Kubernetes annotations.
type Annotations map[string]string

// maxAnnotationSize is Kubernetes' limit on the keys and values of one object.
const maxAnnotationSize = 256 << 10

// Check returns an error if Kubernetes would refuse the label.
func (Labels) Check(key, value string) error {
	if len(content.IsLabelKey(key)) > 0 {
		return invalidKey("label", key)
	}
	if len(content.IsLabelValue(value)) > 0 {
		return fmt.Errorf(`invalid value for label %q: it must be at most 63 letters, digits, "-", "_" or ".", and start and end with a letter or digit; an annotation takes any text`, key)
	}
	return nil
}

// Check returns an error if the annotation cannot be stamped.
func (Annotations) Check(key, value string) error {
	switch {
	case len(content.IsLabelKey(strings.ToLower(key))) > 0:
		return invalidKey("annotation", key)
	case key == manifest.VolatileAnnotation || key == manifest.FilenameAnnotation:
		return fmt.Errorf("annotation %q is reserved", key)
	case !utf8.ValidString(value):
		return fmt.Errorf("the value of annotation %q is not UTF-8", key)
	}
	return nil
}

func invalidKey(what, key string) error {
	return fmt.Errorf(`invalid %s key %q: it must be an optional DNS name and "/", then at most 63 letters, digits, "-", "_" or "." that start and end with a letter or digit`, what, key)
}

type checkedMap interface{ Check(key, value string) error }

func checkAll[M interface {
	~map[string]string
	checkedMap
}](m M) error {
	for _, s := range sorted(m) {
		if err := m.Check(s.key, s.value); err != nil {
			return err
		}
	}
	return nil
}

func checkAnnotationSize(size int) error {
	if size > maxAnnotationSize {
		return fmt.Errorf("the annotations total %d bytes; Kubernetes allows %d", size, maxAnnotationSize)
	}
	return nil
}

type stamp struct{ key, value string }

func sorted(m map[string]string) []stamp {
	out := make([]stamp, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		out = append(out, stamp{key: key, value: m[key]})
	}
	return out
}

// stamps sets labels and annotations in one metadata map.
type stamps struct{ labels, annotations []stamp }

func newStamps(labels Labels, annotations Annotations) stamps {
	return stamps{labels: sorted(labels), annotations: sorted(annotations)}
}

func compileStamps(r Rule) (transform, error) {
	s := newStamps(r.Labels, r.Annotations)
	if s.isEmpty() {
		return nil, nil
	}
	return s, cmp.Or(checkAll(r.Labels), checkAll(r.Annotations))
}

func (s stamps) isEmpty() bool { return len(s.labels)+len(s.annotations) == 0 }

func (stamps) traits() traits { return traits{} }

func (s stamps) apply(o *object) error {
	edited, err := s.stamped(o, o.Node, nil, "metadata")
	if err != nil {
		return err
	}
	o.Node = edited
	return nil
}

// restoreStamps puts back what a patch dropped by replacing a whole map.
func restoreStamps(o *object) error {
	all, pinned := o.run.stamps, o.run.pinned
	lost := stamps{
		labels:      lostStamps(yamledit.Get(o.Node, "metadata", "labels"), all.labels, pinned.labels),
		annotations: lostStamps(yamledit.Get(o.Node, "metadata", "annotations"), all.annotations, pinned.annotations),
	}
	return lost.apply(o)
}

// lostStamps returns those of all that m lacks, and those that are pinned whatever m has.
func lostStamps(m *yamledit.Node, all, pinned []stamp) []stamp {
	if len(all) == 0 {
		return nil
	}
	present := yamledit.ByName(m)
	for _, s := range pinned {
		delete(present, s.key)
	}
	return slices.DeleteFunc(slices.Clone(all), func(s stamp) bool { return present[s.key] != nil })
}

// stamped returns holder with the stamps in its metadata, which is under key. at is holder's path.
func (s stamps) stamped(o *object, holder *yamledit.Node, at yamledit.Path, key string) (*yamledit.Node, error) {
	if s.isEmpty() {
		return holder, nil
	}
	metadata := yamledit.Get(holder, key)
	if !isMapOrNull(metadata) {
		return nil, o.wrongType(metadata, at.Key(key), yamledit.Map)
	}
	fields := [...]struct {
		name   string
		stamps []stamp
	}{{name: "labels", stamps: s.labels}, {name: "annotations", stamps: s.annotations}}
	for _, field := range fields {
		if len(field.stamps) == 0 {
			continue
		}
		m := yamledit.Get(metadata, field.name)
		if !isMapOrNull(m) {
			return nil, o.wrongType(m, at.Key(key).Key(field.name), yamledit.Map)
		}
		if m != o.lastStamped { // which has only strings already
			m = quoteScalars(m)
		}
		o.lastStamped = withStamps(m, field.stamps)
		metadata = yamledit.With(metadata, field.name, o.lastStamped)
	}
	if len(s.annotations) > 0 {
		annotations := yamledit.Get(metadata, "annotations")
		if err := checkAnnotationSize(annotationSize(annotations)); err != nil {
			return nil, o.Errorf(annotations, "%s: %v", at.Key(key), err)
		}
	}
	return yamledit.With(holder, key, metadata), nil
}

func withStamps(m *yamledit.Node, stamps []stamp) *yamledit.Node {
	if len(stamps) == 1 { // an editor's index would cost more than the edit
		return yamledit.WithString(m, stamps[0].key, stamps[0].value)
	}
	editor := yamledit.EditMap(m)
	for _, s := range stamps {
		editor.SetString(s.key, s.value)
	}
	return editor.Node()
}

func isMapOrNull(n *yamledit.Node) bool {
	return yamledit.TypeOf(n) == yamledit.Map || yamledit.TypeOf(n) == yamledit.Null
}

func (o *object) wrongType(n *yamledit.Node, at yamledit.Path, want yamledit.Type) error {
	return o.Errorf(n, "%s is %s; it must be %s", at, yamledit.TypeOf(n), want)
}

// quoteScalars makes numbers and booleans strings, as they were typed: one
// value that is not a string can cost an object all of its labels.
func quoteScalars(m *yamledit.Node) *yamledit.Node {
	return yamledit.MapValues(m, quoteScalar)
}

func quoteScalar(value *yamledit.Node) *yamledit.Node {
	if t := yamledit.TypeOf(value); t == yamledit.Number || t == yamledit.Bool {
		return yamledit.NewStyled(yamledit.Resolve(value).Value, yaml.DoubleQuotedStyle)
	}
	return value
}

// annotationSize is exact past the limit. Below it, it may count an overridden key.
func annotationSize(m *yamledit.Node) int {
	size := 0
	for _, n := range yamledit.Resolve(m).Content {
		size += len(n.Value)
		if n.Kind != yaml.ScalarNode {
			size += maxAnnotationSize
		}
	}
	if size < maxAnnotationSize {
		return size
	}
	size = 0
	for _, e := range yamledit.Entries(m) {
		if e.Name != manifest.FilenameAnnotation { // Helm takes it off again
			size += len(e.Name) + len(yamledit.Text(e.Value))
		}
	}
	return size
}
