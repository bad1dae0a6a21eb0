package setvalue

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/helm-stamp/helm-stamp/internal/yamltest"
)

func set(t *testing.T, text string, values Values, words ...string) (string, []string, error) {
	t.Helper()
	assignments, err := parseAssignments(words, values)
	if err != nil {
		t.Fatal(err)
	}
	edited, followers, err := edit([]byte(text), assignments)
	return string(edited), followers, err
}

func TestAliasesFollow(t *testing.T) {
	const tags = "web:\n  tag: &release \"1.4\"   # one tag for both\nworker:\n  tag: *release\n"
	const merged = "app: &app\n  repo: myapp\n  tag: v1\nsidecar:\n  <<: *app\n  tag: s1\n"
	replace := func(text, old, edited string) string { return strings.Replace(text, old, edited, 1) }
	for _, c := range []struct{ name, in, words, want, followers string }{
		{"anchored scalar", tags, `web.tag="1.5"`, replace(tags, "1.4", "1.5"), "worker.tag"},
		{"through an alias", tags, `worker.tag="v2"`, replace(tags, "*release", "v2"), ""},
		{"both to one value", tags, `web.tag="1.5" worker.tag="1.5"`, replace(tags, "1.4", "1.5"), ""},
		{"alias held at its value", tags, `worker.tag="1.4" web.tag="1.5"`, replace(replace(tags, "1.4", "1.5"), "*release", `"1.4"`), ""},
		{"overridden key", merged, `app.tag="v2"`, replace(merged, "v1", "v2"), ""},
		{"merged key", merged, `app.repo="other"`, replace(merged, "myapp", "other"), "sidecar.repo"},
		{"new key", merged, `app.port=80`, replace(merged, "v1\n", "v1\n  port: 80\n"), "sidecar.port"},
		{"through a merge key", merged, `sidecar.repo="other"`, merged + "  repo: other\n", ""},
		{"chain", "a: &a x\nb: &b [*a]\nc: *b\n", `a="z"`, "a: &a z\nb: &b [*a]\nc: *b\n", "b[0] c[0]"},
		{"empty map", "a: &a {} # why\nb: *a\n", `a.k=1`, "a: &a # why\n  k: 1\nb: *a\n", "b.k"},
		{"null", "a: &a\nb: *a\n", `a=1`, "a: &a 1\nb: *a\n", "b"},
		{"map to scalar", "a: &a\n  k: v\nb: *a\n", `a=1`, "a: &a 1\nb: *a\n", "b"},
		{"literal", "a: &a |\n  x\nb: *a\n", `a="z\n"`, "a: &a |\n  z\nb: *a\n", "b"},
		{"list item", "l:\n- &a x\nb: *a\n", `l[0]={"k":1}`, "l:\n- &a\n  k: 1\nb: *a\n", "b"},
		{"anchor is removed", "a:\n  k: &k v\nb: *k\n", `a=1`, "a: 1\nb: v\n", ""},
		{"alias inside the value", "a: {x: &v 1, z: *v}\n", `a={"x":2,"z":1}`, "a: {x: &v 2, z: 1}\n", ""},
		{"name used twice", "a: &x 1\nb: *x\nc: &x 2\nd: *x\n", `a=3`, "a: &x 3\nb: *x\nc: &x 2\nd: *x\n", "b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, followers, err := set(t, c.in, JSON, strings.Fields(c.words)...)
			if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
				t.Error(err, diff)
			}
			if got := strings.Join(followers, " "); got != c.followers {
				t.Errorf("followers are %q, want %q", got, c.followers)
			}
		})
	}
}

func TestAMergedMapMustStayAMap(t *testing.T) {
	_, _, err := set(t, "a: &a {k: v}\nb:\n  <<: *a\n", Strings, "a=x")
	if err == nil || err.Error() != "line 3: the merge key << takes a map, or a list of maps" {
		t.Errorf("got %v", err)
	}
}

// flatten lists every scalar and empty collection by its path.
func flatten(out map[string]any, path string, value any) {
	m, _ := value.(map[string]any)
	list, _ := value.([]any)
	if len(m)+len(list) == 0 {
		out[path] = value
	}
	for key, child := range m {
		if strings.ContainsAny(key, ". ") {
			flatten(out, path+"["+strconv.Quote(key)+"]", child)
		} else {
			flatten(out, strings.TrimPrefix(path+"."+key, "."), child)
		}
	}
	for i, child := range list {
		flatten(out, path+"["+strconv.Itoa(i)+"]", child)
	}
}

func leaves(text string) (map[string]any, error) {
	var value any
	err := yaml.Unmarshal([]byte(text), &value)
	out := map[string]any{}
	flatten(out, "", value)
	return out, err
}

func TestOnlyThePathAndItsReportedFollowersChange(t *testing.T) {
	withFollowers := 0
	for seed := range uint64(4000) {
		g := yamltest.NewLayouts(seed)
		text := g.Document()
		if seed%2 == 0 {
			text = strings.TrimRight(text, "\n")
		}
		want, err := leaves(text)
		if err != nil {
			continue
		}
		path := g.Pick(append(slices.Sorted(maps.Keys(want)), "new")...)
		value := g.Pick(yamltest.Awkward...)
		edited, followers, err := set(t, text, Strings, path+"="+value)
		if err != nil && strings.Contains(err.Error(), "merge key") {
			continue
		}
		for _, changed := range append(followers, path) {
			want[changed] = value
		}
		got, readErr := leaves(edited)
		if err != nil || readErr != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d, %s=%q: %v %v\n%s\ngave:\n%s\n%s", seed, path, value, err, readErr, text, edited, cmp.Diff(want, got))
		}
		if again, _, _ := set(t, edited, Strings, path+"="+value); again != edited {
			t.Fatalf("seed %d: a second run changed\n%s\nto\n%s", seed, edited, again)
		}
		withFollowers += min(len(followers), 1)
	}
	if withFollowers < 20 {
		t.Errorf("only %d edits had followers", withFollowers)
	}
}
