package helm4fix

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

const head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

func chartOf(text string) templates { return templates{"c/templates/t.yaml": text} }

func TestWhichChartsNeedASecondRender(t *testing.T) {
	const item = "- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
	tests := map[string]struct {
		text string
		want outcome
	}{
		"plain values":               {head + "data: {a: b, c: \"\"}\n", skipped},
		"a script":                   {head + "data:\n  run: |\n    a && b >&2 |\n      c\n", skipped},
		"a folded sentence":          {head + "data:\n  a: >-\n    List of\n    things\n  b: c\n", skipped},
		"a folded script":            {head + "data:\n  run: >\n    a \\\n      b\n  b: c\n", restored},
		"no final newline":           {head + "data:\n  a: |\n    b", restored},
		"no final newline, requoted": {head + "data:\n  a: |\n    🚀", restored},
		"a last annotation":          {head + "  annotations:\n    a: |\n      b", restored},
		"a final |+":                 {head + "data:\n  a: |+\n    b\n", restored},
		"an empty flow value":        {head + "data: {a: }\n", restored},
		"a bare tag":                 {head + "data:\n  a: ! 12\n", restored},
		"aliased annotations":        {head + "  labels: &l {a: b}\n  annotations: *l\n", restored},
		"annotations twice":          {head + "  annotations:\n    a: b\n  annotations:\n", restored},
		"a List":                     {"apiVersion: v1\nkind: List\nitems:\n" + item, restored},
		"a List in JSON":             {`{"apiVersion":"v1","kind":"List","items":[` + item[2:] + "]}\n", restored},
		"a List in a List":           {"apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: List\n  items:\n  " + item, restored},
		"an anchor in another item": {"apiVersion: v1\nkind: List\nitems:\n" +
			"- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: &d {k: v}}\n" +
			"- {apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: *d}\n", restored},
		"kyaml's annotation": {head + "  annotations: {config.kubernetes.io/index: '1'}\n", refused},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			chart := chartOf(test.text)
			if got := deploy(t, chart, chart); got != test.want {
				t.Errorf("%s, want %s", got, test.want)
			}
		})
	}
}

func TestSourcesTellWhereARiskReaches(t *testing.T) {
	stream := must(chartOf(head + "data:\n  run: |\n    a\n").firstPass())(t)
	const block = "run: |\n"
	tests := []struct {
		name, content string
		want          bool
	}{
		{"c/templates/t.yaml", block, false},
		{"c/values.yaml", "\xff\xfer\x00u\x00n\x00:\x00 \x00|\x00\r\x00\n\x00", false},
		{"c/templates/t.yaml", "{{ toYaml .Values.data }}", true},
		{"c/templates/t.yaml", block + "kind: List\r\n", true},
		{"c/templates/unrendered.yaml", block + "kind: List\n", false},
		{"c/templates/other.yaml", block + `{{ define "list" }}kind: List{{ end }}`, true},
		{"c/templates/_helpers.tpl", block + `{{ dict "kind" "List" | toYaml }}`, true},
		{"c/values.yaml", block + "# kind: List\n# a: |+\ndescription: List of things\n", false},
		{"c/values.yaml", block + "extra:\n- kind: List # all\n", true},
		{"--set", block + "extra[0].kind=List,a=b", true},
	}
	for _, test := range tests {
		var sources Sources
		sources.Add(test.name, []byte(test.content))
		if got := sources.MayHideDamage(stream); got != test.want {
			t.Errorf("%s with %q: got %v", test.name, test.content, got)
		}
	}
}

func TestSourcesSuggestDamage(t *testing.T) {
	for template, want := range map[string]bool{
		"a: |\n  b\n":                   false,
		"a: |-\n  b\nc: d\n":            false,
		"a: |-\n  b\n{{- end }}\n":      true,
		"a: |\n  b\n{{- end -}}\n":      true,
		"a: |\n{{ tpl .b | indent 2 }}": true,
	} {
		var sources Sources
		sources.Add("templates/t.yaml", []byte(template))
		for previous, mayRender := range map[string]bool{
			"":                                   true,
			"# Source: c/templates/t.yaml\n":     true,
			"# Source: c/templates/other.yaml\n": false,
		} {
			if got := sources.SuggestsDamage(func() []byte { return []byte(previous) }); got != (want && mayRender) {
				t.Errorf("%q after %q: got %v", template, previous, got)
			}
		}
	}
}

func TestRandomKeysAreRestored(t *testing.T) {
	for _, data := range []string{
		"  m-RANDOM.sql: |-\n    select 1;\n",
		"  m-RANDOM.sql: |\n    select 1;",
		"  a-RANDOM: |\n    RANDOM\n  b-RANDOM: |\n    RANDOM",
	} {
		chart := chartOf(head + "data:\n" + data)
		if got := deploy(t, chart.with("real"), chart.with("second")); got != restored {
			t.Errorf("%q was %s", data, got)
		}
	}
}

func TestRefusalsNameThePlace(t *testing.T) {
	const list = "apiVersion: v1\nkind: List\nmetadata: {annotations: {helm.sh/resource-policy: keep}}\nitems:\n" +
		"- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
	tests := []struct{ first, second, want string }{
		{
			first:  head + "data:\n  run: >\n    a\n      secret\n",
			second: head + "data:\n  run: >\n    a\n    secret\n",
			want:   "c/templates/t.yaml: ConfigMap/a, line 8: Helm 4 may have changed the line breaks in data.run",
		},
		{
			first:  head + "data: {a: , b: secret}\n",
			second: head,
			want:   `ConfigMap/a, line 7: Helm 4 may have changed null to "" in data.a`,
		},
		{
			first:  list + "- {apiVersion: v1, kind: Secret, metadata: {name: b}}\n",
			second: list,
			want:   "Secret/b, line 3: Helm 4 may have taken this object out of a List",
		},
	}
	for _, test := range tests {
		_, err := Restore(must(chartOf(test.first).firstPass())(t), chartOf(test.second).plain())
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

func TestRestoreFromStreamAlone(t *testing.T) {
	for _, text := range []string{
		head + "data:\n  a: >\n    one \\\n      two\n\n\n    three\n",
		head + "data:\n  a: |+\n    kept\n\n",
		head + "  annotations: {helm.sh/hook: test}\ndata:\n  a: |+\n    kept\n\n",
		head + "  annotations: &a {b: c}\ndata: *a\n",
		head + "  annotations: {config.kubernetes.io/path: a, internal.config.kubernetes.io/path: a}\n",
	} {
		if want, got := throughRendererAlone(t, chartOf(text)); !slices.Equal(want, got) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRestoreFromStreamLeavesASoundEncoderAlone(t *testing.T) {
	const annotated = "---\n" + head + "  annotations:\n    postrenderer.helm.sh/postrender-filename: 'c/templates/t.yaml'\n"
	for _, data := range []string{
		"  a: >\n    one\n      two\n  b: c\n",
		"  a: >\n    one\n\n      two\n    three\n  b: c\n",
		// The first could be damaged, but the second shows that this encoder is sound.
		"  a: >-\n    one\n\n      two\n  b: >-\n    one\n      two\n  c: d\n",
	} {
		stream := []byte(annotated + "data:\n" + data)
		if got := must(RestoreFromStream(stream))(t); !bytes.Equal(got, stream) {
			t.Errorf("got:\n%s\nwant:\n%s", got, stream)
		}
	}
}

// Invalid YAML proves that a document was not parsed.
func TestSoundDocumentsAreNotParsed(t *testing.T) {
	const invalid = "---\n# Source: c/templates/big.yaml\nkind: [\n"
	chart := chartOf(head + "data: {a: }\n")
	damaged := append(must(chart.firstPass())(t), invalid...)
	stream := must(Restore(damaged, append(chart.plain(), invalid...)))(t)
	stream = must(RestoreFromStream(stream))(t)
	stream = must(Protect(stream))(t)
	if !bytes.Contains(stream, []byte("{a: null}")) || !bytes.HasSuffix(stream, []byte(invalid+"---\n")) {
		t.Errorf("got:\n%s", stream)
	}
}
