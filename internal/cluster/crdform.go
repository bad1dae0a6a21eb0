package cluster

import (
	"slices"
	"strings"
)

// crdAsStored returns a CRD as the server would store it. The Go type that
// would tell is not linked, because its package is slow to start.
func crdAsStored(crd fields) fields {
	crd = clone(crd)
	dropEmptyFields(crd["spec"])
	kind := definedKind(crd).Kind
	setDefault := func(value any, keys ...string) {
		if isZero(valueAt(crd, keys...)) {
			setAt(crd, value, keys...)
		}
	}
	setDefault(kind+"List", "spec", "names", "listKind")
	setDefault(strings.ToLower(kind), "spec", "names", "singular")
	setDefault("None", "spec", "conversion", "strategy")
	if mapAt(crd, "spec", "conversion", "webhook", "clientConfig", "service") != nil {
		setDefault(int64(443), "spec", "conversion", "webhook", "clientConfig", "service", "port")
	}
	return crd
}

// dropEmptyFields removes the empty values that the server does not store in a CRD's spec.
func dropEmptyFields(value any) {
	// The user's own values.
	verbatim := []string{"default", "example", "enum"}
	meaningfulWhenEmpty := []string{
		"served", "storage", "additionalProperties", "optionalOldSelf",
		"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
	}
	for _, item := range listAt(value) {
		dropEmptyFields(item)
	}
	parent := mapAt(value)
	for key, child := range parent {
		isKept := slices.Contains(verbatim, key) || slices.Contains(meaningfulWhenEmpty, key) || mapAt(child) != nil && key != "properties"
		switch {
		case child == nil || isZero(child) && !isKept:
			delete(parent, key)
		case key == "properties":
			// Its keys are the user's names, and no keywords.
			for _, schema := range mapAt(child) {
				dropEmptyFields(schema)
			}
		case !slices.Contains(verbatim, key):
			dropEmptyFields(child)
		}
	}
}
