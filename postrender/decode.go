package postrender

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// decoder fills the rule types from nodes. Unlike a YAML library it keeps a
// scalar as it was typed, expands variables, and gives a line with each error.
type decoder struct {
	Loader
	path string
}

// checker is a value that can tell whether it is valid.
type checker interface{ check() error }

func errorAt(n *yamledit.Node, err error) error {
	if err == nil {
		return nil
	}
	return yamledit.Errorf(n, "%v", err)
}

// decode fills v from n, the value of the key called name.
func (d decoder) decode(n *yamledit.Node, name string, v reflect.Value) error {
	n = yamledit.Resolve(n)
	if err := d.fill(n, name, v); err != nil {
		return err
	}
	switch value := v.Addr().Interface().(type) {
	case *Rule:
		return d.finishRule(value, n)
	case checker:
		return errorAt(n, value.check())
	}
	return nil
}

func (d decoder) fill(n *yamledit.Node, name string, v reflect.Value) error {
	t := yamledit.TypeOf(n)
	isScalar := t != yamledit.Map && t != yamledit.List
	isTextList := v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.String
	want := yamledit.Map
	switch kind := v.Kind(); {
	case t == yamledit.Null && (kind == reflect.String || kind == reflect.Pointer || isTextList):
		return yamledit.Errorf(n, "%s has no value", name)
	case t == yamledit.Null:
		return nil
	case v.Type() == reflect.TypeFor[YAML]():
		return d.fillYAML(n, name, v)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decode(n, name, v.Elem())
	case kind == reflect.Struct && t == yamledit.Map:
		return d.fillStruct(n, v)
	case kind == reflect.Map && t == yamledit.Map:
		return d.fillMap(n, name, v)
	case kind == reflect.Slice && t == yamledit.List:
		return d.fillSlice(yamledit.Items(n), name, v)
	case isTextList && isScalar:
		return d.fillSlice([]*yamledit.Node{n}, name, v)
	case kind == reflect.Slice:
		want = yamledit.List
	case kind == reflect.String:
		if want = yamledit.String; isScalar {
			text, err := d.text(n)
			v.SetString(text)
			return err
		}
	case kind == reflect.Bool:
		text, err := d.text(n)
		if value := yamledit.NewPlain(text); err != nil || yamledit.TypeOf(value) == yamledit.Bool {
			v.SetBool(yamledit.Text(value) == "true")
			return err
		}
		want = yamledit.Bool
	}
	return yamledit.Errorf(n, "%s is %s; it must be %s", name, t, want)
}

func (d decoder) text(n *yamledit.Node) (string, error) {
	text, err := expand(yamledit.Resolve(n).Value, d.LookupEnv)
	return text, errorAt(n, err)
}

// entries refuses a repeated key, because its first value would be lost unseen.
func entries(m *yamledit.Node) ([]yamledit.Entry, error) {
	seen := map[string]bool{}
	for pair := range slices.Chunk(m.Content, 2) {
		key := yamledit.Resolve(pair[0]).Value
		if seen[key] {
			return nil, yamledit.Errorf(pair[0], "key %q appears twice", key)
		}
		seen[key] = true
	}
	return yamledit.Entries(m), nil
}

func (d decoder) fillStruct(n *yamledit.Node, v reflect.Value) error {
	var keys []string
	for i := range v.NumField() {
		if key, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ","); key != "" {
			keys = append(keys, key)
		}
	}
	list, err := entries(n)
	for _, e := range list {
		i := slices.Index(keys, e.Name)
		if i < 0 {
			return errorAt(e.Key, unknown("key", yamledit.Resolve(e.Key).Value, keys))
		}
		if err := d.decode(e.Value, e.Name, v.Field(i)); err != nil {
			return err
		}
		// It would count as absent, so an empty variable could widen a rule to every object.
		if v.Field(i).Kind() == reflect.String && strings.TrimSpace(v.Field(i).String()) == "" {
			return yamledit.Errorf(e.Value, "%s is empty", e.Name)
		}
	}
	return err
}

func (d decoder) fillMap(n *yamledit.Node, name string, v reflect.Value) error {
	v.Set(reflect.MakeMap(v.Type()))
	checked, _ := reflect.TypeAssert[checkedMap](v)
	list, err := entries(n)
	for _, e := range list {
		key := yamledit.Resolve(e.Key).Value
		if t := yamledit.TypeOf(e.Value); t == yamledit.Map || t == yamledit.List {
			return yamledit.Errorf(e.Value, "%s.%s is %s; it must be a string", name, key, t)
		}
		value, err := d.text(e.Value)
		if err == nil {
			err = errorAt(e.Key, checked.Check(key, value))
		}
		if err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf(value))
	}
	return err
}

func (d decoder) fillSlice(items []*yamledit.Node, name string, v reflect.Value) error {
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.decode(item, "an item of "+name, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// fillYAML expands variables after parsing, so that their text cannot become syntax.
func (d decoder) fillYAML(n *yamledit.Node, name string, v reflect.Value) (err error) {
	root := n
	if yamledit.TypeOf(n) == yamledit.String {
		doc, err := yamledit.Parse([]byte(n.Value))
		if err != nil {
			return yamledit.Errorf(n, "%s: %v", name, err)
		}
		if root = doc.Root; root == nil {
			return yamledit.Errorf(n, "%s has no value", name)
		}
	}
	expanded := yamledit.Walk(root, func(_ string, value *yamledit.Node) *yamledit.Node {
		if err != nil || yamledit.Resolve(value).Kind != yaml.ScalarNode || !strings.Contains(yamledit.Resolve(value).Value, "$") {
			return value
		}
		at := value
		if root != n { // its lines are not the file's
			at = n
		}
		value, err = d.expanded(yamledit.Resolve(value))
		err = errorAt(at, err)
		return value
	})
	v.SetString(string(yamledit.Encode(expanded)))
	return err
}

// expanded returns a string, unless a tag such as !!int asks for another type.
func (d decoder) expanded(n *yamledit.Node) (*yamledit.Node, error) {
	text, err := expand(n.Value, d.LookupEnv)
	want := yamledit.TypeOf(n)
	if want == yamledit.String {
		return yamledit.NewStyled(text, n.Style), err
	}
	if typed := yamledit.NewPlain(text); err != nil || yamledit.TypeOf(typed) == want {
		return typed, err
	}
	return n, fmt.Errorf("%s is not %s", n.Value, want)
}

// unknown suggests the nearest of the valid words, or else lists them.
func unknown(what, word string, valid []string) error {
	distance := func(s string) int { return levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(s)) }
	if len(word) < 100 {
		if nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) }); distance(nearest) <= max(2, len(word)/3) {
			return fmt.Errorf("unknown %s %q; did you mean %q?", what, word, nearest)
		}
	}
	return fmt.Errorf("unknown %s %q; it must be one of %s", what, word, strings.Join(valid, ", "))
}
