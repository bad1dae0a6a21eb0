package fieldpath_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/fieldpath"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		".data":                              "data",
		"data.*":                             "data[*]",
		"data.tls-*":                         "data.tls-*",
		`metadata.annotations['checksum/*']`: `metadata.annotations["checksum/*"]`,
		`data.["a\*\"\n"]`:                   `data["a\*\"\n"]`,
		"spec.ports[*].nodePort":             "spec.ports[*].nodePort",
		"a[0][1]":                            "a[0][1]",
		`env[name="A"].value`:                "env[name=A].value",
		"mounts[mountPath=/a.b/*]":           `mounts[mountPath="/a.b/*"]`,
	} {
		path, err := fieldpath.Parse(text)
		if err != nil || path.String() != want {
			t.Errorf("%s: got %s, %v; want %s", text, path, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "a key is empty",
		"a..b":                    "a key is empty",
		"a.":                      "a key is empty",
		"/spec/replicas":          "put dots between keys",
		"$.spec":                  "put dots between keys",
		"data, spec":              "unexpected ','",
		"a[":                      "brackets must be",
		"a[-1]":                   "brackets must be",
		"a[b]":                    "brackets must be",
		`a["b]`:                   "brackets must be",
		"a[name==b]":              "brackets must be",
		"a[?(@.name=b)]":          "brackets must be",
		"a[0]b":                   "must be followed",
		strings.Repeat("a.", 300): "more than 256 parts",
	} {
		_, err := fieldpath.Parse(text)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzPrintedPathReadsBack(f *testing.F) {
	for _, key := range []string{"a", "", "*", `\*`, `\`, "a.b/c", `"]`, "é\x00\xff", "0", "$"} {
		f.Add(key)
	}
	f.Fuzz(func(t *testing.T, key string) {
		want := fieldpath.Path{}.Key(key).Where("name", key).Index(3).Key(key).Every()
		got, err := fieldpath.Parse(want.String())
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s reads back as %s, %v", want, got, err)
		}
	})
}
