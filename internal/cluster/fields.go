package cluster

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// fields is a JSON object: a Kubernetes object, or a map within one.
type fields = map[string]any

func decode(data []byte) (fields, error) {
	var object fields
	err := utiljson.Unmarshal(data, &object)
	return object, err
}

// encode can't fail, because all fields were decoded from JSON.
func encode(object fields) []byte {
	data, _ := json.Marshal(object)
	return data
}

func clone(object fields) fields { return runtime.DeepCopyJSON(object) }

func wrap(object fields) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: object}
}

// valueAt returns what keys lead to, or nil.
func valueAt(value any, keys ...string) any {
	for _, key := range keys {
		parent, _ := value.(fields)
		value = parent[key]
	}
	return value
}

func textAt(value any, keys ...string) string {
	text, _ := valueAt(value, keys...).(string)
	return text
}

func mapAt(value any, keys ...string) fields {
	found, _ := valueAt(value, keys...).(fields)
	return found
}

func listAt(value any, keys ...string) []any {
	found, _ := valueAt(value, keys...).([]any)
	return found
}

// setAt stores a value, and makes the maps that lead to it.
func setAt(object fields, value any, keys ...string) {
	last := len(keys) - 1
	for _, key := range keys[:last] {
		if mapAt(object, key) == nil {
			object[key] = fields{}
		}
		object = mapAt(object, key)
	}
	object[keys[last]] = value
}

func annotation(object fields, key string) string {
	return textAt(object, "metadata", "annotations", key)
}

// withoutAnnotations returns a shallow copy that lacks the given annotations, and their map if that empties it.
func withoutAnnotations(object fields, keys []string) fields {
	metadata := maps.Clone(mapAt(object, "metadata"))
	if metadata == nil {
		return object
	}
	dropKeys(metadata, "annotations", keys...)
	object = maps.Clone(object)
	object["metadata"] = metadata
	return object
}

// dropKeys replaces the map under name by a copy that lacks keys, or removes it if that is empty.
func dropKeys(parent fields, name string, keys ...string) {
	rest := maps.Clone(mapAt(parent, name))
	for _, key := range keys {
		delete(rest, key)
	}
	parent[name] = rest
	if len(rest) == 0 {
		delete(parent, name)
	}
}

// emptyNulls turns each null in a map of texts into an empty text.
func emptyNulls(texts fields) {
	for key, value := range texts {
		if value == nil {
			texts[key] = ""
		}
	}
}

// isZero reports whether a value is one that the server may store as no value.
func isZero(value any) bool {
	switch value := value.(type) {
	case fields:
		return len(value) == 0
	case []any:
		return len(value) == 0
	default:
		return value == nil || value == "" || value == false || value == int64(0)
	}
}

// itemKey returns the field that best tells an item of a list from the others, or "".
func itemKey(item any) string {
	for _, key := range []string{"mountPath", "devicePath", "containerPort", "port", "name"} {
		switch valueAt(item, key).(type) {
		case string, int64:
			return key
		}
	}
	return ""
}

// counterpart returns what stands in list for an item that another version of the list has at index, or nil.
func counterpart(list []any, item any, index int) any {
	key := itemKey(item)
	matches := func(other any) bool { return key == "" || valueAt(other, key) == valueAt(item, key) }
	if index < len(list) && matches(list[index]) {
		return list[index]
	}
	found := slices.IndexFunc(list, matches)
	if key == "" || found < 0 {
		return nil
	}
	return list[found]
}

// equal compares JSON values, several times faster than reflect.DeepEqual.
func equal(a, b any) bool {
	switch a := a.(type) {
	case fields:
		other, isMap := b.(fields)
		return isMap && (a == nil) == (other == nil) && maps.EqualFunc(a, other, equal)
	case []any:
		other, isList := b.([]any)
		return isList && slices.EqualFunc(a, other, equal)
	default:
		return a == b
	}
}
