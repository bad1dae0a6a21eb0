package postrender

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	distribution "github.com/distribution/reference"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamltest"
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
		o := &object{Object: &manifest.Object{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind}, run: &run{Renderer: &Renderer{}}}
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
						want = scalarSet
					}
					if lists++; newMerger(o).mergeKey(below) != want {
						t.Errorf("%s %s: want %q", gvk.Kind, strings.Join(below, "."), want)
					}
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

func TestReferencesAreDistributions(t *testing.T) {
	g := yamltest.NewLayouts(1)
	for range 2000 {
		s := g.Pick("", "docker.io/", "index.docker.io/", "localhost/", "localhost:5000/", "a.b:1/", "[::1]:5000/", "Upper/") +
			g.Pick("", "library/", "a/b-c/") + g.Pick("nginx", "a.b", "a__b", "localhost") +
			g.Pick("", ":1.27", ":5000") + g.Pick("", "@sha256:"+strings.Repeat("a", 64))
		want, err := distribution.ParseNormalizedNamed(s)
		ref := parseReference(s)
		if err != nil || ref.String() != s || !namePattern().MatchString(ref.name) {
			t.Fatalf("%s: %v, %+v", s, err, ref)
		}
		if ref.name = fullName(ref.name); ref.String() != want.String() || ref.name != want.Name() {
			t.Fatalf("%s: got %+v, want %s", s, ref, want)
		}
	}
}
