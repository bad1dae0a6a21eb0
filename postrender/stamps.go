package postrender

import (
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
		out = append(out, stamp{key, m[key]})
	}
	return out
}

// stamps sets labels and annotations in one metadata map.
type stamps struct{ labels, annotations []stamp }

func newStamps(labels Labels, annotations Annotations) stamps {
	return stamps{sorted(labels), sorted(annotations)}
}

func (s stamps) isEmpty() bool { return len(s.labels)+len(s.annotations) == 0 }

func (s stamps) applyToObject(o *object) (err error) {
	o.Node, err = s.stamped(o, o.Node, "")
	return err
}

// restoreStamps puts back what a patch dropped by replacing a whole map.
func (r *Renderer) restoreStamps(o *object) error {
	lost := func(field string, all, pinned []stamp) []stamp {
		return slices.DeleteFunc(slices.Clone(all), func(s stamp) bool {
			return yamledit.Get(o.Node, "metadata", field, s.key) != nil && !slices.Contains(pinned, s)
		})
	}
	return stamps{lost("labels", r.stamps.labels, r.pinned.labels), lost("annotations", r.stamps.annotations, r.pinned.annotations)}.applyToObject(o)
}

// stamped returns holder, an object or a pod template, with the stamps. prefix
// is the holder's path, for messages. After an error holder is unchanged.
func (s stamps) stamped(o *object, holder *yamledit.Node, prefix string) (*yamledit.Node, error) {
	if s.isEmpty() {
		return holder, nil
	}
	metadata := yamledit.Get(holder, "metadata")
	if err := requireMap(o, metadata, prefix, "metadata"); err != nil {
		return holder, err
	}
	for _, field := range [...]struct {
		name   string
		stamps []stamp
	}{{"labels", s.labels}, {"annotations", s.annotations}} {
		if len(field.stamps) == 0 {
			continue
		}
		m := yamledit.Get(metadata, field.name)
		if err := requireMap(o, m, prefix, "metadata."+field.name); err != nil {
			return holder, err
		}
		m = quoteScalars(m)
		for _, s := range field.stamps {
			m = yamledit.WithString(m, s.key, s.value)
		}
		metadata = yamledit.With(metadata, field.name, m)
	}
	if annotations := yamledit.Get(metadata, "annotations"); len(s.annotations) > 0 {
		if err := checkAnnotationSize(annotationSize(annotations)); err != nil {
			return holder, o.Errorf(annotations, "%smetadata: %v", prefix, err)
		}
	}
	return yamledit.With(holder, "metadata", metadata), nil
}

func requireMap(o *object, n *yamledit.Node, prefix, name string) error {
	if t := yamledit.TypeOf(n); t != yamledit.Map && t != yamledit.Null {
		return o.Errorf(n, "%s%s is %s; it must be a map", prefix, name, t)
	}
	return nil
}

// quoteScalars makes numbers and booleans strings, as they were typed: one
// value that is not a string can cost an object all of its labels.
func quoteScalars(m *yamledit.Node) *yamledit.Node {
	return yamledit.MapValues(m, func(value *yamledit.Node) *yamledit.Node {
		if t := yamledit.TypeOf(value); t == yamledit.Number || t == yamledit.Bool {
			return yamledit.NewStyled(yamledit.Resolve(value).Value, yaml.DoubleQuotedStyle)
		}
		return value
	})
}

// annotationSize is exact past the limit. Below it, it may count an overridden key.
func annotationSize(m *yamledit.Node) (size int) {
	for _, n := range yamledit.Resolve(m).Content {
		if size += len(n.Value); n.Kind != yaml.ScalarNode {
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
