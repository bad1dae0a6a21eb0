// Package yamltest gives tests Kubernetes' own reading of YAML, and YAML in
// the many layouts that people and templates write.
package yamltest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Object is a JSON object.
type Object = map[string]any

// Read returns the objects that Kubernetes reads from a stream, with Lists flattened.
func Read(stream []byte) ([]Object, error) {
	var objects []Object
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(stream))
	for {
		var o Object
		err := decoder.Decode(&o)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		objects = appendFlattened(objects, o)
	}
}

func appendFlattened(objects []Object, o Object) []Object {
	items, isList := o["items"].([]any)
	if o != nil && !isList {
		return append(objects, o)
	}
	for _, item := range items {
		item, _ := item.(Object)
		objects = appendFlattened(objects, item)
	}
	return objects
}

// HasClashingKeys reports keys such as 1 and "1" in one map. Kubernetes keeps one of them at random.
func HasClashingKeys(stream []byte) bool {
	docs, _ := decodeAll(stream)
	return slices.ContainsFunc(docs, hasClash)
}

// IsOneClearDocument reports whether text is one valid document to its end,
// without clashing keys. Kubernetes' parser stops after the first value.
func IsOneClearDocument(text []byte) bool {
	docs, err := decodeAll(text)
	return err == nil && len(docs) == 1 && !hasClash(docs[0])
}

func decodeAll(stream []byte) ([]any, error) {
	var docs []any
	decoder := yamlv2.NewDecoder(bytes.NewReader(stream))
	for {
		var value any
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return docs, nil
		}
		if err != nil {
			return docs, err
		}
		docs = append(docs, value)
	}
}

func hasClash(value any) bool {
	if list, ok := value.([]any); ok {
		return slices.ContainsFunc(list, hasClash)
	}
	m, _ := value.(map[any]any)
	seen := map[string]bool{}
	for key, child := range m {
		name := keyName(key)
		if seen[name] || hasClash(child) {
			return true
		}
		seen[name] = true
	}
	return false
}

// keyName spells a key as Kubernetes does.
func keyName(key any) string {
	f, ok := key.(float64)
	if !ok {
		return string([]rune(fmt.Sprint(key))) // as JSON replaces invalid UTF-8
	}
	return strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf", "NaN", ".nan").Replace(fmt.Sprint(float32(f)))
}

// Get follows keys down from o, and returns nil where one is missing.
func Get(o Object, keys ...string) any {
	var value any = o
	for _, key := range keys {
		m, _ := value.(Object)
		value = m[key]
	}
	return value
}

// Set puts value at keys, and creates the maps on the way.
func Set(o Object, value any, keys ...string) {
	for _, key := range keys[:len(keys)-1] {
		child, ok := o[key].(Object)
		if !ok {
			child = Object{}
			o[key] = child
		}
		o = child
	}
	o[keys[len(keys)-1]] = value
}
