package compare_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/relayout"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// fieldCases each have a path, and an object with VALUE at that path.
var fieldCases = map[string][2]string{
	"a key":             {"data.k", configMap("data:\n  k: VALUE # VALUE\n")},
	"a whole map":       {"data", configMap("data: {k: VALUE, l: [VALUE]}\n")},
	"a dotted key":      {"data.tls.crt", configMap("data: {tls: x, tls.crt: VALUE}\n")},
	"a glob":            {`metadata.annotations["random/*"]`, configMap("  annotations: {random/a/b: VALUE}\n")},
	"every item":        {"ports[*].nodePort", configMap("ports:\n- {port: 1, nodePort: VALUE}\n- {port: 2}\n")},
	"an index":          {"args[1]", configMap("args: [a, VALUE, c]\n")},
	"a name":            {"env[name=T*].value", configMap("env:\n- {name: A, value: a}\n- {name: TOKEN, value: VALUE}\n")},
	"an item of a List": {"data.k", list(configMap("data: {k: VALUE}\n"))},
	"inside JSON":       {`data["a.json"].auth.key`, configMap(`data: {a.json: '{"auth": {"key": "VALUE", "n": 1}}'}` + "\n")},
	"inside odd JSON":   {`data.j.key`, configMap(`data: {j: '{"key": "VALUE", "face": "\ud83d\ude00"}'}` + "\n")},
	"inside YAML":       {"data.conf.users[*].key", configMap("data:\n  conf: |\n    users:\n    - key: VALUE\n      n: 1\n")},
	"stringData":        {"data.k", secret("stringData: {k: VALUE}\n")},
}

func fill(shape, value string) string { return strings.ReplaceAll(shape, "VALUE", value) }

func withOther(doc, value string) string {
	return regexp.MustCompile(`(?m)^( +)name: a$`).ReplaceAllString(doc, "${1}name: a\n${1}labels: {other: "+value+"}")
}

func TestIgnore(t *testing.T) {
	for name, c := range fieldCases {
		t.Run(name, func(t *testing.T) {
			o := compare.Options{Ignore: paths(c[0]), ShowSecrets: true}
			shape := strings.ReplaceAll(c[1], " # VALUE", "")
			deployed, next := fill(shape, "random1"), fill(shape, "random2")
			if result := streams(t, deployed, next, o); result.Changed() || len(result.Pending()) > 0 {
				t.Errorf("it counts:\n%s", written(t, result, whole))
			}
			result := streams(t, withOther(deployed, "one"), withOther(next, "two"), o)
			for _, f := range everyFormat {
				expectText(t, written(t, result, f), "!random1", "!random2")
				expectText(t, report(t, "", next, o, f), "!random2")
			}
			expectText(t, written(t, result, whole), "other: two")
			expectText(t, string(result.Pending()[0].Text), "random2")
		})
	}
}

func TestIgnoredFieldMayComeAndGo(t *testing.T) {
	for path, sides := range map[string][2]string{
		`spec.template.metadata.annotations["checksum/*"]`: {"spec: {template: {x: 1}}", "spec: {template: {x: 1, metadata: {annotations: {checksum/a: b}}}}"},
		"x[*].env[name=A]": {"x: [{name: c}]", "x: [{name: c, env: [{name: A}]}]"},
		"env[name=A]":      {"env: [{name: B}]", "env: [{name: A}, {name: B}]"},
		"x.a":              {"x: {}", "x: {a: 1}"},
		"x[*]":             {"x: [1]", "x: [2, 3]"},
	} {
		o := compare.Options{Ignore: paths(path)}
		expect(t, edits(t, configMap(sides[0]), configMap(sides[1]), o), "")
		expect(t, edits(t, configMap(sides[1]), configMap(sides[0]), o), "")
	}
}

func TestIgnoreHidesNothingElse(t *testing.T) {
	for path, sides := range map[string][2]string{
		"x[*].a": {"x: [{a: 1}]", "x: [{a: 1}, {a: 2}]"},
		"x.a":    {"x: text", "x: {a: 1}"},
		"x.a.b":  {"x: {a: {b: 1}, a.b: 1}", "x: {a: {b: 2}, a.b: 2}"},
		"x.k":    {"x: &a {k: 1}\nz: *a", "x: &a {k: 2}\nz: *a"},
		"t.k":    {`t: "k: 1\n# one\nz: 1\n"`, `t: "k: 2\n# two\nz: 1\n"`},
	} {
		if !streams(t, configMap(sides[0]), configMap(sides[1]), compare.Options{Ignore: paths(path)}).Changed() {
			t.Errorf("%s hides the change from %s to %s", path, sides[0], sides[1])
		}
	}
}

func TestRulesSelect(t *testing.T) {
	rule := func(m postrender.Match) compare.Options {
		return compare.Options{Release: "shop", Ignore: []postrender.DiffFields{{Match: &m, Paths: []string{"x"}}}}
	}
	deployed := configMap("x: 1\n") + object("Pod", "a", "x: 1\n")
	next := strings.ReplaceAll(deployed, "x: 1", "x: 2")
	result := streams(t, deployed, next, rule(postrender.Match{Kind: []string{"Pod"}, Release: []string{"sh*"}}))
	expectText(t, written(t, result, whole), "ConfigMap", "!Pod")
	if len(result.Pending()) != 2 {
		t.Error("the deploy changes both objects")
	}
	expectText(t, edits(t, deployed, next, rule(postrender.Match{Namespace: []string{"other"}})), "ConfigMap", "Pod")

	_, err := compare.Streams(nil, nil, compare.Options{Mask: paths("a[")})
	expectText(t, fmt.Sprint(err), `diff.mask[0]: malformed path "a["`)
}

func TestMask(t *testing.T) {
	cases := map[string][2]string{
		"an alias":     {"data.k", configMap("data: {k: &v VALUE}\nother: *v\n")},
		"another item": {"data.k", list(object("Pod", "b", "data: {k: &v VALUE}\n"), configMap("x: *v\n"))},
		"a repeat":     {"data.k", configMap("data: {k: VALUE0}\ndata: {k: VALUE}\n")},
		"broken JSON":  {"data.j.key", configMap(`data: {j: '{"key": "VALUE"'}` + "\n")},
		"last applied": {"data.k", configMap("  annotations: {kubectl.kubernetes.io/last-applied-configuration: VALUE}\ndata: {k: VALUE}\n")},
		"an image":     {"spec.image", configMap("spec: {image: VALUE}\n")},
	}
	for name, c := range fieldCases {
		cases[name] = c
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			deployed, next := fill(c[1], "hunter1"), fill(c[1], "hunter2")
			for _, o := range []compare.Options{{}, {Normalize: true}, {ShowSecrets: true}, {ShowSecretsDecoded: true}} {
				o.Mask = paths(c[0])
				expectText(t, edits(t, deployed, next, o), "++++++++ # (")
				for _, sides := range [][2]string{{deployed, next}, {"", next}, {deployed, ""}, {withOther(next, "x"), next}} {
					result := streams(t, sides[0], sides[1], o)
					for _, f := range everyFormat {
						expectText(t, written(t, result, f), "!hunter")
					}
				}
			}
		})
	}
}

func TestMaskFollowsNamedItems(t *testing.T) {
	deployed := configMap("env:\n- {name: TOKEN, value: hunter2}\n")
	next := configMap("env:\n- {name: A, value: plain}\n- {name: TOKEN, value: hunter2}\n")
	expect(t, edits(t, deployed, next, compare.Options{Mask: paths("env[name=TOKEN].value")}), changed+"+ - name: A\n+   value: plain\n")
}

func TestConcealForAnotherTool(t *testing.T) {
	for name, c := range fieldCases {
		conceal := func(value string, o relayout.Options) string {
			out, err := relayout.Conceal([]byte(fill(c[1], value)), []byte("key"), o)
			if err != nil {
				t.Fatal(err)
			}
			return string(out)
		}
		masked, ignored := relayout.Options{Mask: paths(c[0])}, relayout.Options{Ignore: paths(c[0])}
		expectText(t, conceal("hunter1", masked), "!hunter")
		if conceal("hunter1", masked) == conceal("hunter2", masked) {
			t.Errorf("%s: a masked change is lost", name)
		}
		expect(t, edits(t, conceal("random1", ignored), conceal("random2", ignored), compare.Options{}), "")
	}
}

// tree writes random JSON, in which each leaf has a number and a path.
type tree struct {
	random *rand.Rand
	// leaves has the path of each leaf, step by step.
	leaves  [][]string
	changed map[int]bool
}

func (tr *tree) value(path []string, depth int) string {
	below := func(step string) string { return tr.value(append(path[:len(path):len(path)], step), depth-1) }
	var parts []string
	switch shape := tr.random.IntN(6); {
	case depth == 0 || shape == 0:
		tr.leaves = append(tr.leaves, path)
		return fmt.Sprintf(`"v%d-%t"`, len(tr.leaves)-1, tr.changed[len(tr.leaves)-1])
	case shape == 1:
		for i := range 1 + tr.random.IntN(3) {
			parts = append(parts, below(fmt.Sprintf("[%d]", i)))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case shape == 2:
		text, _ := json.Marshal(`{"in": ` + below(`["in"]`) + `, "also": ` + below(`["also"]`) + "}")
		return string(text)
	}
	keys := []string{"a", "b", "a.b", "ab", "*", "0", "a b", "checksums/a"}
	for _, i := range tr.random.Perm(len(keys))[:1+tr.random.IntN(3)] {
		step := "[" + strings.ReplaceAll(strconv.Quote(keys[i]), "*", `\*`) + "]"
		parts = append(parts, strconv.Quote(keys[i])+": "+below(step))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func randomObject(seed uint64, changed ...int) (string, [][]string) {
	tr := &tree{random: rand.New(rand.NewPCG(seed, 0)), changed: map[int]bool{}}
	for _, leaf := range changed {
		tr.changed[leaf] = true
	}
	return configMap("spec: " + tr.value([]string{"spec"}, 4) + "\n"), tr.leaves
}

func TestChangeAtAnotherPathIsNeverHidden(t *testing.T) {
	for seed := range *cases {
		deployed, leaves := randomObject(seed)
		random := rand.New(rand.NewPCG(seed, 1))
		first, second := random.IntN(len(leaves)), random.IntN(len(leaves))
		// The rule is a start of the first leaf's path, in which a step may become a wildcard.
		rule := append([]string{}, leaves[first][:1+random.IntN(len(leaves[first]))]...)
		if at := random.IntN(2 * len(rule)); at > 0 && at < len(rule) {
			rule[at] = "[*]"
		}
		isCovered := len(leaves[second]) >= len(rule)
		for i, step := range rule {
			isCovered = isCovered && (step == "[*]" || step == leaves[second][i])
		}

		next, _ := randomObject(seed, first, second)
		result := streams(t, deployed, next, compare.Options{Ignore: paths(strings.Join(rule, ""))})
		isShown := strings.Contains(written(t, result, whole), fmt.Sprintf("v%d-true", second))
		if result.Changed() == isCovered || isShown == isCovered {
			t.Fatalf("seed %d: ignoring %v, the change at %v is wrong:\n%s\n%s", seed, rule, leaves[second], deployed, next)
		}
	}
}

func TestPrintedPathsPasteBack(t *testing.T) {
	heading := regexp.MustCompile(`(?m)^@@ (.*) @@$`)
	for seed := range *cases {
		deployed, leaves := randomObject(seed)
		leaf := int(seed) % len(leaves)
		next, _ := randomObject(seed, leaf)
		text := report(t, deployed, next, compare.Options{}, markdown)
		o := compare.Options{Ignore: paths(heading.FindStringSubmatch(text)[1])}
		if streams(t, deployed, next, o).Changed() {
			t.Fatalf("seed %d: the path does not settle the diff:\n%s", seed, text)
		}
		other, _ := randomObject(seed, leaf, (leaf+1)%len(leaves))
		if len(leaves) > 1 && !streams(t, deployed, other, o).Changed() {
			t.Fatalf("seed %d: the path hides more:\n%s\n%s", seed, text, other)
		}
	}
}

func TestPathLeadsIntoAnEncodedFile(t *testing.T) {
	file := func(key, other string) string {
		text := fmt.Sprintf(`{"key": %q, "other": %q}`, key, other)
		return secret("data: {a.json: " + base64.StdEncoding.EncodeToString([]byte(text)) + "}\n")
	}
	rule := paths(`data["a.json"].key`)
	expect(t, edits(t, file("hunter1", "x"), file("hunter2", "x"), compare.Options{Ignore: rule}), "")
	expectText(t, edits(t, file("hunter1", "x"), file("hunter2", "z"), compare.Options{Ignore: rule}), "a.json: '++++++++")
	expectText(t, edits(t, file("hunter1", "x"), file("hunter2", "x"), compare.Options{Mask: rule, ShowSecretsDecoded: true}), "a.json", "!hunter")
}
