package yamledit_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

func parse(t *testing.T, text string) *yamledit.Doc {
	t.Helper()
	doc, err := yamledit.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// set gives path the JSON value, and returns the new text.
func set(t *testing.T, text, path, value string) (string, error) {
	t.Helper()
	doc := parse(t, text)
	p, err := yamledit.ParsePath(path)
	if err != nil {
		return "", err
	}
	n, err := yamledit.FromJSON([]byte(value))
	if err != nil {
		t.Fatal(err)
	}
	root, err := p.Set(doc.Root, yamledit.Assign(p.Lookup(doc.Root), n))
	if err != nil {
		return "", err
	}
	out, err := doc.Rewrite(root)
	return string(out), err
}

func TestRewriteChangesLittle(t *testing.T) {
	for _, c := range []struct{ name, in, path, value, want string }{
		{"comment stays", "a:   x   # why\nb: 1\n", "a", `"z"`, "a:   z   # why\nb: 1\n"},
		{"single quotes stay", "a: 'x'\n", "a", `"it's"`, "a: 'it''s'\n"},
		{"double quotes stay", `a: "x"`, "a", `"z"`, `a: "z"`},
		{"lookalike", "a: x\n", "a", `"1.20"`, "a: \"1.20\"\n"},
		{"empty value", "a: # why\nb: 1\n", "a", `"z"`, "a: z # why\nb: 1\n"},
		{"empty map", "a: {} # why\n  # k: v\nb: 1\n", "a.k", `"z"`, "a: # why\n  k: z\n  # k: v\nb: 1\n"},
		{"own indentation", "a:\n    b: 1\n", "c.d", `2`, "a:\n    b: 1\nc:\n    d: 2\n"},
		{"CRLF", "a:\r\n  b: 1\r\n", "a.c", `2`, "a:\r\n  b: 1\r\n  c: 2\r\n"},
		{"flow", "a: {b: x, c: w}\n", "a.b", `"z"`, "a: {b: z, c: w}\n"},
		{"after a kept scalar", "a: |+\n  x\n\n", "b", `1`, "a: |+\n  x\n\nb: 1\n"},
		{"one line of a literal", "a: |\n    x\n    🚀\nb: 1\n", "a", `"z\n🚀\n"`, "a: |\n    z\n    🚀\nb: 1\n"},
		{"list item", "a:\n- x # one\n- w # two\n", "a[1]", `"z"`, "a:\n- x # one\n- z # two\n"},
		{"list grows", "a:\n- x # one\n- w # two\n", "a", `["x", "new", "w"]`, "a:\n- x # one\n- new\n- w # two\n"},
		{"last duplicate", "a: 1\na: 2\n", "a", `3`, "a: 1\na: 3\n"},
		{"under an alias", "a: &x\n  k: v\nb: *x\nc: *x\n", "b.k", `"z"`, "a: &x\n  k: v\nb:\n  k: z\nc: *x\n"},
		{"the anchor itself", "a: &x v\nb: *x\n", "a", `"z"`, "a: &x z\nb: v\n"},
		{"inherited", "a: &x {k: v}\nb:\n  <<: *x\n", "b.k", `"z"`, "a: &x {k: v}\nb:\n  <<: *x\n  k: z\n"},
		{"merge key stays", "a: &x {k: v}\nb:\n  <<: *x\n", "b", `{"k": "v", "z": 1}`, "a: &x {k: v}\nb:\n  <<: *x\n  z: 1\n"},
		{"bare tag", "a: ! 12\nb: !\n", "a", `12`, "a: 12\nb: !\n"},
		{"blank line with a tab", "a: x\n \t\n", "b", `"on"`, "a: x\nb: \"on\"\n"},
		{"CR", "a:\r  - x\r", "a", `["w", "x"]`, "a:\r  - w\r  - x\r"},
		{"dotted key", "l:\n  a.b/c: v\n", "l.a.b/c", `"z"`, "l:\n  a.b/c: z\n"},
		{"new dotted key", "l: {}\n", `l["a.b/c"]`, `"z"`, "l:\n  a.b/c: z\n"},
		{"escaped dot", "l: {}\n", `.l.a\.b`, `"z"`, "l:\n  a.b: z\n"},
		{"only comments", "# why", "a", `1`, "# why\na: 1\n"},
		{"only a separator", "---\n# why\n", "a", `1`, "---\n# why\na: 1\n"},
		{"null", "# why\nnull\n", "a", `1`, "# why\na: 1\n"},
		{"braces and a comment", "{} # why\n", "a", `1`, " # why\na: 1\n"},
		{"explicit key", "# why\nm:\n  n: x # one\n  ? l\n  z: x # two\n", "m.l.k", `"v"`, "# why\nm:\n  n: x # one\n  l:\n    k: v\n  z: x # two\n"},
		{"explicit key and value", "m:\n  ? l # one\n  : a: b # two\n", "m.l.k", `"v"`, "m:\n  ? l # one\n  : a: b # two\n    k: v\n"},
		{"last line of a literal is not ended", "a: 1\n# why\nb: |+\n  x", "c", `2`, "a: 1\nc: 2\n# why\nb: |+\n  x"},
		{"equal value", "a: 0x10\n", "a", `16`, "a: 0x10\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := set(t, c.in, c.path, c.value)
			if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
}

func TestOnlyTheEntryThatCannotBeSplicedIsWrittenAnew(t *testing.T) {
	doc := parse(t, "a:\n  k: x # one\nm:\n  ? l\n  z: x # two\nb:\n  k: x # three\n")
	root := doc.Root
	for _, keys := range [][]string{{"a", "k"}, {"m", "l", "k"}, {"m", "z"}, {"b", "k"}} {
		root = yamledit.WithPath(root, keys, yamledit.NewString("v"))
	}
	got, err := doc.Rewrite(root)
	const want = "a:\n  k: v # one\nm:\n  l:\n    k: v\n  z: v # two\nb:\n  k: v # three\n"
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestSetRefuses(t *testing.T) {
	for _, c := range []struct{ in, path, want string }{
		{"x: 1\na: text\n", "a.b", "line 2: a is a string; it must be a map"},
		{"a: [1]\n", "a.b", "line 1: a is a list; it must be a map"},
		{"a: [1]\n", "a[1]", "line 1: a is a list of 1, so it has no item 1"},
		{"a: {}\n", "a[0]", "line 1: a is a map; it must be a list"},
		{"a: {}\n", "b[0]", "line 1: b is missing, so it has no item 0"},
		{"a: {}\n", "b.0.c", "line 1: b is missing, so it has no item 0"},
		{"l: {}\n", "l.a.b/c", "cannot tell which dots"},
		{"a: {b: 1}\na.b: 2\n", "a.b", "cannot tell which dots"},
	} {
		if _, err := set(t, c.in, c.path, "9"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s in %q: got %v, want %s", c.path, c.in, err, c.want)
		}
	}
}

func TestMalformedPaths(t *testing.T) {
	for _, path := range []string{"", ".", "a..b", "a.", "a[", "a[]", "a[-1]", "a[*]", "a.*.b", "a[b]", `a["b"`, `a["b"]c`, "a]", "$.a", "{.a}", "a b", "a=b"} {
		if _, err := yamledit.ParsePath(path); err == nil {
			t.Errorf("%q was accepted", path)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a: &a [x, x, x, x, x, x, x, x, x]\n")
	for c := 'b'; c <= 'z'; c++ {
		bomb.WriteString(string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 9) + "]\n")
	}
	for text, want := range map[string]string{
		bomb.String():             "aliases expand past the limit",
		"a:\n\tb: 1\n":            "a tab indents",
		"a: 1\nb:\u00a02\nc: 3\n": "no-break space",
		"a: &a [*a]\n":            "contains it",
		strings.Repeat("[", 2000) + strings.Repeat("]", 2000): "nested deeper",
		"a: 1\n---\nb: 2\n": "line 2: a second document",
		"a: 1\n<<: x\n":     "line 2: the merge key << takes a map",
		"[" + strings.Repeat("a,", yamledit.MaxValues) + "a]": "more than the limit of 1.5 million",
		"a: *hunter2\n": "a value starts with *",
	} {
		if _, err := yamledit.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCountValuesSkipsText(t *testing.T) {
	for text, want := range map[string]int{
		"a:\n  - b: c\n  - d\n":                  6,
		`{"a":"b,c: d","e":[1,2]}`:               6,
		"a: |-\n  b: c, d\n\n  - e\nf: 'g, h'\n": 4,
		"# a: b\n":                               0,
	} {
		if got := yamledit.CountValues([]byte(text)); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

// A path prints as one that means the same, and finds what was set at it.
func FuzzPath(f *testing.F) {
	for _, s := range []string{"a.b", ".a[0].b", `l["a.b/c"]`, `l['x']`, `a\.b`, "l.a.b/c", "a.0"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		path, err := yamledit.ParsePath(s)
		if err != nil {
			return
		}
		again, err := yamledit.ParsePath(path.String())
		if err != nil || again.String() != path.String() {
			t.Fatalf("%q prints as %q, which reads as %q, %v", s, path, again, err)
		}
		value := yamledit.NewString("set")
		root, err := path.Set(parse(t, "a: [{b: 1}]\nl: {a.b/c: x}\n").Root, value)
		if err == nil && !yamledit.Equal(again.Lookup(root), value) {
			t.Fatalf("%q is not where it was set: %s", s, yamledit.JSON(root))
		}
	})
}
