package postrender_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/helm-stamp/helm-stamp/postrender"
)

func toJSON(t *testing.T, text string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func checkSame(t *testing.T, want []byte, got, in, patch string) {
	t.Helper()
	if diff := cmp.Diff(objects(t, string(want)), objects(t, got)); diff != "" {
		t.Fatalf("%s\ninput: %s\npatch: %s", diff, in, patch)
	}
}

func randomPod(random *rand.Rand) []byte {
	some := func() []string {
		names := []string{"a", "b", "c", "d", "e"}
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		return names[:1+random.IntN(len(names))]
	}
	var pod corev1.Pod
	pod.APIVersion = "v1"
	pod.Kind = "Pod"
	pod.Finalizers = some()
	container := corev1.Container{Name: "main", Image: "a", Args: some()}
	for _, name := range some() {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: fmt.Sprint(random.IntN(2))})
	}
	pod.Spec.Containers = []corev1.Container{container}
	for _, name := range some() {
		volume := corev1.Volume{Name: name}
		if random.IntN(2) == 0 {
			volume.EmptyDir = &corev1.EmptyDirVolumeSource{}
		} else {
			volume.HostPath = &corev1.HostPathVolumeSource{Path: "/"}
		}
		pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
	}
	data, _ := json.Marshal(pod) // a Pod always encodes
	return data
}

// The patches that kubectl makes use every directive.
func TestPatchesOfKubectl(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var all strings.Builder
	for range 300 {
		before, after := randomPod(random), randomPod(random)
		patch, err := strategicpatch.CreateTwoWayMergePatch(before, after, corev1.Pod{})
		if err != nil {
			t.Fatal(err)
		}
		want, err := strategicpatch.StrategicMergePatch(before, patch, corev1.Pod{})
		if err != nil {
			t.Fatal(err)
		}
		all.Write(patch)
		rules := postrender.Rules{Rules: []postrender.Rule{{Patch: postrender.YAML(patch)}}}
		checkSame(t, want, stamp(t, rules, string(before)), string(before), string(patch))
	}
	for _, directive := range []string{"$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList", "$patch"} {
		if !strings.Contains(all.String(), directive) {
			t.Errorf("no patch had %s", directive)
		}
	}
}

func TestDirectivesAsInKubectl(t *testing.T) {
	const in = `{apiVersion: v1, kind: Pod, metadata: {finalizers: [a, b, c]},
  spec: {volumes: [{name: a, emptyDir: {}}, {name: b}, {name: c}, {name: d}]}}`
	for _, patch := range []string{
		`{spec: {$setElementOrder/volumes: [{name: c}, {name: a}]}}`,
		`{spec: {$setElementOrder/volumes: [{name: d}, {name: b}]}}`,
		`{spec: {$setElementOrder/volumes: [{name: b}, {name: e}], volumes: [{name: e}]}}`,
		`{spec: {volumes: [{name: a, $retainKeys: [name, hostPath], hostPath: {path: /}}]}}`,
		`{metadata: {$deleteFromPrimitiveList/finalizers: [b, z]}}`,
		`{metadata: {$setElementOrder/finalizers: [c, b]}}`,
	} {
		want, err := strategicpatch.StrategicMergePatch(toJSON(t, in), toJSON(t, patch), corev1.Pod{})
		if err != nil {
			t.Fatal(err)
		}
		checkSame(t, want, stamp(t, mustLoad(t, "rules: [{patch: "+patch+"}]"), in), in, patch)
	}
}

func TestPatchedVariablesFollowTheirReferences(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		// A variable refers only to one with a lower number, so some order is right.
		var chart, patch []string
		for _, i := range random.Perm(6)[:4] {
			chart = append(chart, fmt.Sprintf("{name: V%d}", i))
		}
		for _, i := range random.Perm(6)[:4] {
			value := "plain"
			if i > 0 && random.IntN(2) == 0 {
				value = fmt.Sprintf("$(V%d)", random.IntN(i))
			}
			patch = append(patch, fmt.Sprintf("{name: V%d, value: %s}", i, value))
		}
		rules := mustLoad(t, "rules: [{containers: {patch: {env: ["+strings.Join(patch, ", ")+"]}}}]")
		out := stamp(t, rules, "{apiVersion: v1, kind: Pod, spec: {containers: [{env: ["+strings.Join(chart, ", ")+"]}]}}")
		var pod corev1.Pod
		if err := yaml.Unmarshal([]byte(out), &pod); err != nil {
			t.Fatal(err)
		}
		env := pod.Spec.Containers[0].Env
		for i, variable := range env {
			if slices.ContainsFunc(env[i:], func(later corev1.EnvVar) bool { return variable.Value == "$("+later.Name+")" }) {
				t.Fatalf("%s comes too early after %v:\n%s", variable.Name, patch, out)
			}
		}
	}
}

func TestJSONPatchAsTheLibrary(t *testing.T) {
	const in = `{"apiVersion": "v1", "kind": "A", "s": {"a": {"b": 1, "x/~": 2}, "l": [1, {"a": "on"}, [3]]}}`
	paths := []string{"/s/a", "/s/a/b", "/s/a/c", "/s/a/x~1~0", "/s/l", "/s/l/0", "/s/l/1/a", "/s/l/2/0", "/s/l/3", "/s/l/4", "/s/l/-", "/s/no/a"}
	values := []string{"1", `"on"`, `{"b": 2}`, "[3]"}
	ops := []string{"add", "add", "remove", "replace", "move", "copy", "test"}
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	passed := 0
	for range 2000 {
		var list []string
		for range 1 + random.IntN(2) {
			list = append(list, fmt.Sprintf(`{"op": %q, "path": %q, "from": %q, "value": %s}`, pick(ops), pick(paths), pick(paths), pick(values)))
		}
		patch := "[" + strings.Join(list, ", ") + "]"
		decoded, err := jsonpatch.DecodePatch([]byte(patch))
		if err != nil {
			t.Fatal(err)
		}
		want, wantErr := decoded.ApplyWithOptions([]byte(in), &jsonpatch.ApplyOptions{})
		got, err := run(postrender.Rules{Rules: []postrender.Rule{{JSONPatch: postrender.YAML(patch)}}}, postrender.Options{}, in)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%s: got %v, want %v", patch, err, wantErr)
		}
		if err == nil {
			passed++
			checkSame(t, want, got, in, patch)
		}
	}
	if passed < 400 {
		t.Errorf("only %d patches applied", passed)
	}
}

func TestJSONPatchCannotCopyWithoutEnd(t *testing.T) {
	patch := strings.Repeat("- {op: copy, from: /l, path: /l/-}\n", 60)
	_, err := run(postrender.Rules{Rules: []postrender.Rule{{JSONPatch: postrender.YAML(patch)}}}, postrender.Options{},
		"{apiVersion: v1, kind: A, l: ["+strings.Repeat("x", 1000)+"]}")
	if err == nil || !strings.Contains(err.Error(), "the copies total more than 4 MiB") {
		t.Error(err)
	}
}
