package postrender

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helm-stamp/helm-stamp/internal/spelling"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// This file holds what `pods` and `containers` write to Kubernetes' own types.
// One slip there would make every pod invalid, or be dropped by the API server unseen.

// conformSpec returns spec, the value of key, with numbers and booleans quoted where Kubernetes takes text.
func conformSpec(key string, spec *yamledit.Node, ofContainer bool) (*yamledit.Node, error) {
	own, other := reflect.TypeFor[corev1.PodSpec](), reflect.TypeFor[corev1.Container]()
	otherPlace := "containers"
	if ofContainer {
		own, other = other, own
		otherPlace = "pods"
	}
	ownFields, otherFields := fieldTypes(own), fieldTypes(other)
	for _, entry := range yamledit.Entries(spec) {
		var err error
		switch name := entry.Name; {
		case name == "name" && ofContainer:
			err = errors.New("name selects containers, and belongs beside this key")
		case name == "spec" || name == "template":
			err = fmt.Errorf("leave out %q, and give the fields themselves", name)
		case name == "metadata" || name == "labels" || name == "annotations":
			err = errors.New("a pod's metadata is set by podLabels and podAnnotations")
		case ownFields[name] == nil && otherFields[name] != nil:
			err = fmt.Errorf("%s belongs under %s", name, otherPlace)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return conform(spec, own, key)
}

// fieldTypes returns the fields of a struct by their JSON names, inlined ones too.
func fieldTypes(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			maps.Copy(fields, fieldTypes(field.Type))
		} else {
			fields[name] = field.Type
		}
	}
	return fields
}

// conform checks n, which is at path, against the type t.
func conform(n *yamledit.Node, t reflect.Type, path string) (*yamledit.Node, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	got, want := yamledit.TypeOf(n), yamlTypeOf(t)
	switch {
	case isUnset(n) || directive(n) == "delete":
		return n, nil
	case t == reflect.TypeFor[resource.Quantity]():
		return n, checkQuantity(n, path)
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()): // such as a port, which is a name or a number
		return n, nil
	case want == yamledit.String && (got == yamledit.Number || got == yamledit.Bool):
		return quoteScalar(n), nil
	case got == yamledit.String && (want == yamledit.Number || want == yamledit.Bool):
		return nil, fmt.Errorf("%s is %s; it must be %s, which a variable gives only after !!int or !!bool", path, got, want)
	case got != want:
		return nil, fmt.Errorf("%s is %s; it must be %s", path, got, want)
	case want == yamledit.Map:
		return conformMap(n, t, path)
	case want == yamledit.List:
		return conformList(n, t, path)
	}
	return n, nil
}

func yamlTypeOf(t reflect.Type) yamledit.Type {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return yamledit.Map
	case reflect.Slice:
		return yamledit.List
	case reflect.String:
		return yamledit.String
	case reflect.Bool:
		return yamledit.Bool
	default:
		return yamledit.Number
	}
}

func checkQuantity(n *yamledit.Node, path string) error {
	if _, err := resource.ParseQuantity(yamledit.Text(n)); err != nil {
		return fmt.Errorf("%s must be a quantity, such as 100m or 64Mi", path)
	}
	return nil
}

func conformList(list *yamledit.Node, t reflect.Type, path string) (*yamledit.Node, error) {
	return yamledit.MapItems(list, func(i int, item *yamledit.Node) (*yamledit.Node, error) {
		if directive(item) == "replace" && len(yamledit.Entries(item)) == 1 {
			return item, nil
		}
		return conform(item, t.Elem(), fmt.Sprintf("%s[%d]", path, i))
	})
}

func conformMap(m *yamledit.Node, t reflect.Type, path string) (*yamledit.Node, error) {
	editor := yamledit.EditMap(m)
	for _, entry := range yamledit.Entries(m) {
		valueType, err := typeOfKey(t, entry.Name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if valueType == nil {
			continue
		}
		value, err := conform(entry.Value, valueType, path+"."+entry.Name)
		if err != nil {
			return nil, err
		}
		editor.Set(entry.Name, value)
	}
	return editor.Node(), nil
}

// typeOfKey refuses a key that is plainly a typo. For another unknown key it
// returns nil, because a later Kubernetes may have it.
func typeOfKey(t reflect.Type, key string) (reflect.Type, error) {
	if isDirective(key) {
		return nil, nil
	}
	if t.Kind() == reflect.Map {
		return t.Elem(), nil
	}
	fields := fieldTypes(t)
	if fields[key] != nil {
		return fields[key], nil
	}
	const typos = 2
	if nearest, isTypo := spelling.Nearest(key, slices.Sorted(maps.Keys(fields)), typos); isTypo {
		return nil, fmt.Errorf("unknown field %q; did you mean %q?", key, nearest)
	}
	return nil, nil
}
