package postrender

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/spelling"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// decoder fills the rule types from nodes. Unlike a YAML library it keeps a
// scalar as it was typed, expands variables, and gives a line with each error.
type decoder struct {
	// loader supplies variables and files. It is nil for JSON, which has neither.
	loader *Loader
	path   string
}

// validator is a value that can tell whether it is valid.
type validator interface{ Validate() error }

func errorAt(n *yamledit.Node, err error) error {
	if err == nil {
		return nil
	}
	return yamledit.Errorf(n, "%v", err)
}

// UnmarshalJSON reads every form that a rules file may take, and like a [Loader]
// refuses an unknown key. It expands no variable and reads no file.
func (r *Rules) UnmarshalJSON(data []byte) error { return decodeJSON(r, data) }

// UnmarshalJSON reads one rule as [Rules.UnmarshalJSON] does.
func (r *Rule) UnmarshalJSON(data []byte) error { return decodeJSON(r, data) }

func decodeJSON[T Rules | Rule](target *T, data []byte) error {
	root, err := yamledit.FromJSON(data)
	if err != nil {
		return err
	}
	return decoder{}.decode(reflect.ValueOf(target).Elem(), root, "the JSON")
}

func (d decoder) decodeInto(rules *Rules, root *yamledit.Node, name string) error {
	return d.decode(reflect.ValueOf(rules).Elem(), root, name)
}

// decode fills target from n, the value of the key called name, and checks the result.
func (d decoder) decode(target reflect.Value, n *yamledit.Node, name string) error {
	n = yamledit.Resolve(n)
	if err := d.fill(target, n, name); err != nil {
		return err
	}
	switch value := target.Addr().Interface().(type) {
	case *Rule:
		return d.finishRule(value, n)
	case *Rules:
		return errorAt(n, value.validateStamps())
	case validator:
		return errorAt(n, value.Validate())
	}
	return nil
}

func (d decoder) fill(target reflect.Value, n *yamledit.Node, name string) error {
	switch {
	case yamledit.TypeOf(n) == yamledit.Null && needsValue(target.Type()):
		return yamledit.Errorf(n, "%s has no value", name)
	case yamledit.TypeOf(n) == yamledit.Null:
		return nil
	case target.Type() == reflect.TypeFor[YAML]():
		return d.fillYAML(target, n, name)
	case target.Type() == reflect.TypeFor[Match]() && yamledit.TypeOf(n) == yamledit.List:
		return d.fillSlice(target.FieldByName("AnyOf"), n, name)
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return d.decode(target.Elem(), n, name)
	case reflect.Struct:
		return d.fillStruct(target, n, name)
	case reflect.Map:
		return d.fillMap(target, n, name)
	case reflect.Slice:
		return d.fillSlice(target, n, name)
	case reflect.Bool:
		return d.fillBool(target, n, name)
	default:
		text, err := d.text(n, name)
		target.SetString(text)
		return err
	}
}

// needsValue is true where an absent value widens or drops a rule, so a null is a mistake.
func needsValue(t reflect.Type) bool {
	return t.Kind() == reflect.String || t.Kind() == reflect.Pointer || isTextList(t) || t == reflect.TypeFor[Match]()
}

func isTextList(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.String
}

func isScalar(n *yamledit.Node) bool {
	return yamledit.TypeOf(n) != yamledit.Map && yamledit.TypeOf(n) != yamledit.List
}

func wrongType(n *yamledit.Node, name string, want yamledit.Type) error {
	if strings.Contains(yamledit.Text(n), ":\u00a0") {
		return yamledit.Errorf(n, "%s has a no-break space (U+00A0) after a colon, where YAML needs a space", name)
	}
	return yamledit.Errorf(n, "%s is %s; it must be %s", name, yamledit.TypeOf(n), want)
}

// text returns a scalar as it was typed, with its variables expanded.
func (d decoder) text(n *yamledit.Node, name string) (string, error) {
	if !isScalar(n) {
		return "", wrongType(n, name, yamledit.String)
	}
	text := yamledit.Resolve(n).Value
	if d.loader == nil {
		return text, nil
	}
	text, err := d.loader.expand(text)
	return text, errorAt(n, err)
}

func (d decoder) fillBool(target reflect.Value, n *yamledit.Node, name string) error {
	if !isScalar(n) {
		return wrongType(n, name, yamledit.Bool)
	}
	text, err := d.text(n, name)
	if err != nil {
		return err
	}
	value := yamledit.NewPlain(text)
	if yamledit.TypeOf(value) != yamledit.Bool {
		return wrongType(n, name, yamledit.Bool)
	}
	target.SetBool(yamledit.Text(value) == "true")
	return nil
}

// uniqueEntries refuses a repeated key, because its first value would be lost unseen.
func uniqueEntries(m *yamledit.Node, name string) ([]yamledit.Entry, error) {
	if yamledit.TypeOf(m) != yamledit.Map {
		return nil, wrongType(m, name, yamledit.Map)
	}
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

// jsonKeys lists the keys of a struct's exported fields, which must come first in it.
func jsonKeys(t reflect.Type) []string {
	var keys []string
	for field := range t.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func (d decoder) fillStruct(target reflect.Value, n *yamledit.Node, name string) error {
	entries, err := uniqueEntries(n, name)
	if err != nil {
		return err
	}
	keys := jsonKeys(target.Type())
	for _, entry := range entries {
		index := slices.Index(keys, entry.Name)
		if index < 0 {
			return errorAt(entry.Key, spelling.Unknown("key", yamledit.Resolve(entry.Key).Value, keys))
		}
		field := target.Field(index)
		if err := d.decode(field, entry.Value, entry.Name); err != nil {
			return err
		}
		// It would count as absent, so an empty variable could widen a rule to every object.
		if field.Kind() == reflect.String && strings.TrimSpace(field.String()) == "" {
			return yamledit.Errorf(entry.Value, "%s is empty", entry.Name)
		}
	}
	return nil
}

func (d decoder) fillMap(target reflect.Value, n *yamledit.Node, name string) error {
	entries, err := uniqueEntries(n, name)
	if err != nil {
		return err
	}
	target.Set(reflect.MakeMap(target.Type()))
	checked, _ := reflect.TypeAssert[checkedMap](target)
	for _, entry := range entries {
		key := yamledit.Resolve(entry.Key).Value
		value, err := d.text(entry.Value, name+"."+key)
		if err != nil {
			return err
		}
		if err := checked.Check(key, value); err != nil {
			return errorAt(entry.Key, err)
		}
		target.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf(value))
	}
	return nil
}

// fillSlice takes a lone text for a list of one.
func (d decoder) fillSlice(target reflect.Value, n *yamledit.Node, name string) error {
	items := yamledit.Items(n)
	if isTextList(target.Type()) && isScalar(n) {
		items = []*yamledit.Node{n}
	} else if yamledit.TypeOf(n) != yamledit.List {
		return wrongType(n, name, yamledit.List)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.decode(target.Index(i), item, "an item of "+name); err != nil {
			return err
		}
	}
	return nil
}

// finishRule reads the files that a rule names, and checks the whole.
func (d decoder) finishRule(rule *Rule, n *yamledit.Node) error {
	if d.loader == nil {
		return nil
	}
	rule.origin = fmt.Sprintf("%s:%d", d.path, n.Line)
	for _, field := range rule.fileFields() {
		if err := d.readFileField(field, yamledit.Get(n, field.key+"File")); err != nil {
			return err
		}
	}
	_, err := rule.compile()
	return errorAt(n, err)
}
