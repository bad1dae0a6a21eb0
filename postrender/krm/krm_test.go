package krm_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamltest"
	"github.com/helm-stamp/helm-stamp/postrender"
	"github.com/helm-stamp/helm-stamp/postrender/krm"
)

func load(t *testing.T, spec string) krm.Filter {
	t.Helper()
	rules, err := krm.Load(postrender.Loader{}, yaml.MustParse("apiVersion: helm-stamp/v1\nkind: Rules\nspec: "+spec))
	if err != nil {
		t.Fatal(err)
	}
	return krm.Filter{Rules: rules}
}

func run(t *testing.T, filter krm.Filter, in string) string {
	t.Helper()
	var out strings.Builder
	err := kio.Pipeline{
		Inputs:  []kio.Reader{&kio.ByteReader{Reader: strings.NewReader(in)}},
		Filters: []kio.Filter{filter},
		Outputs: []kio.Writer{kio.ByteWriter{Writer: &out}},
	}.Execute()
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFilterKeepsCommentsAndTheOtherUsersOfAnAnchor(t *testing.T) {
	const in = `# about
apiVersion: v1
kind: Service
metadata:
  name: api
  labels: &labels
    team: old # who pays
spec:
  selector: *labels
---
apiVersion: v1
kind: Secret
metadata:
  name: gone
`
	const want = `# about
apiVersion: v1
kind: Service
metadata:
  name: api
  labels:
    team: "on" # who pays
spec:
  selector:
    team: old # who pays
`
	filter := load(t, `{labels: {team: "on"}, rules: [{match: {kind: Secret}, patch: {$patch: delete}}]}`)
	if diff := cmp.Diff(want, run(t, filter, in)); diff != "" {
		t.Error(diff)
	}
}

func TestTextStaysTextThroughKyaml(t *testing.T) {
	for _, text := range yamltest.Awkward {
		filter := krm.Filter{Rules: postrender.Rules{Annotations: postrender.Annotations{"note": text}}}
		out := run(t, filter, "apiVersion: v1\nkind: A\nmetadata:\n  name: a\n")
		objects, err := yamltest.Read([]byte(out))
		if err != nil || !reflect.DeepEqual(yamltest.Get(objects[0], "metadata", "annotations"), yamltest.Object{"note": text}) {
			t.Errorf("%q: %v\n%s", text, err, out)
		}
	}
}

func TestAFailureChangesNoNode(t *testing.T) {
	const good = "apiVersion: v1\nkind: A\nmetadata:\n  name: a\n"
	nodes := []*yaml.RNode{yaml.MustParse(good), yaml.MustParse("apiVersion: v1\nkind: B\nmetadata: {name: b, labels: []}\n")}
	_, err := load(t, "{labels: {a: b}}").Filter(nodes)
	located, ok := errors.AsType[*manifest.Error](err)
	if !ok || located.Object != "B/b" || err.Error() != "B/b: metadata.labels is a list; it must be a map" {
		t.Errorf("got %v", err)
	}
	if got := nodes[0].MustString(); got != good {
		t.Errorf("the first node became:\n%s", got)
	}
}
