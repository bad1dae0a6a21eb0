package cluster

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
)

// wrongType returns the refusal that decoding here gives, which names the field, or else vague.
func wrongType(ref Ref, body fields, vague Refusal) Refusal {
	builtIn := newBuiltIn(ref)
	if builtIn == nil || !vague.Fatal {
		return vague
	}
	refusals, _ := checkBuiltIn(builtIn, body)
	if len(refusals) == 0 {
		return vague
	}
	return refusals[0]
}

// badBase64Field returns the first value of a Secret or a ConfigMap that should be base64 and is not, or "".
func badBase64Field(body fields) string {
	name := "binaryData"
	if body["kind"] == "Secret" {
		name = "data"
	}
	for _, key := range slices.Sorted(maps.Keys(mapAt(body, name))) {
		if _, err := base64.StdEncoding.DecodeString(textAt(body, name, key)); err != nil {
			return joinPath(name, key)
		}
	}
	return ""
}

// badQuantityField returns the first request, limit or quota that is no quantity, or "".
func badQuantityField(path string, value any, isQuantity bool) string {
	if text, isText := value.(string); isText && isQuantity {
		if _, err := resource.ParseQuantity(text); err != nil {
			return path
		}
	}
	for i, item := range listAt(value) {
		if found := badQuantityField(fmt.Sprintf("%s[%d]", path, i), item, false); found != "" {
			return found
		}
	}
	for _, key := range slices.Sorted(maps.Keys(mapAt(value))) {
		holdsQuantities := isQuantity || slices.Contains([]string{"requests", "limits", "hard", "capacity", "sizeLimit"}, key)
		if found := badQuantityField(joinPath(path, key), valueAt(value, key), holdsQuantities); found != "" {
			return found
		}
	}
	return ""
}
