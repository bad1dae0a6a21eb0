package mergekey

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/kubernetes/scheme"
)

// The table of merge keys must say what the tags on Kubernetes' own types say.
func TestMergeKeysAreKubernetes(t *testing.T) {
	// No chart renders the first three, a CRD's schema is recursive, and the last
	// merges its variables by name here, like its validating sibling.
	passedOver := []string{"Node", "CSINode", "ComponentStatus", "CustomResourceDefinition", "MutatingAdmissionPolicy"}
	lists := 0
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		if gvk.Version != "v1" && gvk.Version != "v2" || strings.HasSuffix(gvk.Kind, "List") || slices.Contains(passedOver, gvk.Kind) {
			continue
		}
		var visit func(reflect.Type, []string)
		visit = func(parent reflect.Type, keys []string) {
			for parent.Kind() == reflect.Pointer || parent.Kind() == reflect.Slice {
				parent = parent.Elem()
			}
			if parent.Kind() != reflect.Struct || slices.Contains(keys, "status") {
				return
			}
			for field := range parent.Fields() {
				below := keys
				if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
					below = append(slices.Clip(keys), key)
				}
				if field.Type.Kind() == reflect.Slice && len(below) > len(keys) {
					want := field.Tag.Get("patchMergeKey")
					if want == "" && strings.Contains(field.Tag.Get("patchStrategy"), "merge") {
						want = ScalarSet
					}
					lists++
					if Of(gvk.Group, nil, below) != want {
						t.Errorf("%s %s: want %q", gvk.Kind, strings.Join(below, "."), want)
					}
				}
				replaced := field.Type.Kind() != reflect.Slice && field.Tag.Get("patchStrategy") == "replace"
				if len(below) > len(keys) && ReplacesMap(gvk.Group, gvk.Kind, below) != replaced {
					t.Errorf("%s %s: want replaced %t", gvk.Kind, strings.Join(below, "."), replaced)
				}
				visit(field.Type, below)
			}
		}
		visit(goType, nil)
	}
	if lists < 500 {
		t.Errorf("saw only %d lists", lists)
	}
}

func TestCustomKindsMergeOnlyTheirPods(t *testing.T) {
	for path, want := range map[string]string{"spec.template.spec.containers": "name", "spec.containers": "", "metadata.finalizers": ScalarSet} {
		if got := Of("example.com", []string{"spec.template"}, strings.Split(path, ".")); got != want {
			t.Errorf("%s: got %q", path, got)
		}
	}
}
