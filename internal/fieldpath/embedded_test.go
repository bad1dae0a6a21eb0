package fieldpath_test

import (
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/fieldpath"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

var isEmbedded = map[string]bool{
	`{"a": 1, "b": [true]}`:        true,
	"{\n\t\"a\": 1\n}":             true,
	`{"a": "\ud83d\ude00", "b":2}`: true,
	"a: &x {k: 1}\nb: *x\n":        true,
	"a: |\n  text\n# why\nb: 2\n":  true,
	"- a\n- b\n":                   true,
	"note: see below":              false,
	"{{ .Values.a }}":              false,
	"a: 1\na: 2\n":                 false,
	"a: 1\n---\nb: 2\n":            false,
	"[section]\nkey = value\n":     false,
	"just\nwords\n":                false,
	strings.Repeat("[", 99) + strings.Repeat("]", 99): false,
}

func TestEmbedded(t *testing.T) {
	for text, want := range isEmbedded {
		if got := fieldpath.Embedded(text) != nil; got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

// FuzzEmbedded removes one key from inside a text, and checks that all else reads as before.
func FuzzEmbedded(f *testing.F) {
	for text := range isEmbedded {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		entries := yamledit.Entries(fieldpath.Embedded(text))
		if len(entries) < 2 {
			return
		}
		key := entries[len(text)%len(entries)].Name
		paths := fieldpath.Set{fieldpath.Path{}.Key("text").Key(key)}
		object := yamledit.WithString(nil, "text", text)
		if len(paths.Find(object)) != 1 {
			t.Fatalf("%s is not found in %q", paths[0], text)
		}
		edited, _ := paths.Remove(object, nil)
		left := yamledit.Text(yamledit.Get(edited, "text"))
		got := fieldpath.Embedded(left)
		if left != text && got != nil && !yamledit.Equal(got, yamledit.Without(fieldpath.Embedded(text), key)) {
			t.Fatalf("%q without %s is %q", text, paths[0], left)
		}
	})
}
