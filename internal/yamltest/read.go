// Package yamltest gives tests Kubernetes' own reading of YAML, and YAML in
// the many layouts that people and templates write.
package yamltest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	yamlv2 "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Object is a JSON object.
type Object = map[string]any

// Read returns the objects that Kubernetes reads from a stream, with Lists flattened.
func Read(stream []byte) ([]Object, error) {
	var objects []Object
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(stream)); ; {
		var o Object
		if err := decoder.Decode(&o); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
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
	var clashes func(any) bool
	clashes = func(value any) bool {
		list, _ := value.([]any)
		m, _ := value.(map[any]any)
		seen := map[string]bool{}
		for key, child := range m {
			if f, ok := key.(float64); ok {
				key = float32(f)
			}
			if seen[fmt.Sprint(key)] || clashes(child) {
				return true
			}
			seen[fmt.Sprint(key)] = true
		}
		return slices.ContainsFunc(list, clashes)
	}
	for decoder := yamlv2.NewDecoder(bytes.NewReader(stream)); ; {
		var value any
		if err := decoder.Decode(&value); err != nil || clashes(value) {
			return err == nil
		}
	}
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
