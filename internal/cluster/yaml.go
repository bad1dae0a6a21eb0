package cluster

import (
	"math"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"
)

// decodeYAML reads a document as Kubernetes does, which is by way of JSON text.
// That detour is nearly half of the work, and is skipped where it would change nothing.
func decodeYAML(text []byte) (fields, error) {
	var parsed any
	if err := yamlv2.Unmarshal(text, &parsed); err != nil {
		return nil, err
	}
	value, isPlain := asJSON(parsed)
	if isPlain && mapAt(value) != nil {
		return mapAt(value), nil
	}
	return decodeThroughJSON(text)
}

func decodeThroughJSON(text []byte) (fields, error) {
	data, err := yaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	return decode(data)
}

// asJSON converts a parsed value. isPlain is false if JSON text would alter it.
func asJSON(value any) (converted any, isPlain bool) {
	switch value := value.(type) {
	case nil, bool:
		return value, true
	case int:
		return int64(value), true
	case string:
		return value, utf8.ValidString(value)
	case float64:
		return value, value != math.Trunc(value) && !math.IsNaN(value)
	case []any:
		for i, item := range value {
			value[i], isPlain = asJSON(item)
			if !isPlain {
				return nil, false
			}
		}
		return value, true
	case map[any]any:
		object := make(fields, len(value))
		for key, child := range value {
			name, isText := key.(string)
			object[name], isPlain = asJSON(child)
			if !isText || !utf8.ValidString(name) || !isPlain {
				return nil, false
			}
		}
		return object, true
	default:
		return nil, false
	}
}
