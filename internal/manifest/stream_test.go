package manifest_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

const one, two = "apiVersion: v1\nkind: A\n", "apiVersion: v1\nkind: B\n"

func canonical(stream []byte) ([]byte, error) {
	return manifest.EditStream(stream, func(*manifest.Object) error { return nil })
}

func inUTF16(s string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestStreamsBecomeCanonical(t *testing.T) {
	const want = "---\n" + one + "---\n" + two
	for name, in := range map[string]string{
		"already":          want,
		"no first":         one + "---\n" + two,
		"no final newline": strings.TrimSpace(want),
		"spaces":           "--- \n" + one + "---\t\n" + two,
		"glued":            one + "---" + two,
		"doubled":          one + "------\n" + two,
		"end markers":      one + "...\n---\n" + two + "... # done\n# really\n",
		"directives":       "%YAML 1.1\n---\n" + one + "...\n%YAML 1.2\n---\n" + two,
		"empty documents":  "---\n---\n# off\n---\n" + one + "---\nnull\n---\n" + two + "---\n",
		"empty list":       one + "---\nkind: List\nitems:\n---\n" + two,
		"CRLF":             strings.ReplaceAll(want, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(want, "\n", "\r"),
		"BOMs":             "\ufeff" + one + "---\n\ufeff" + two,
		"joined files":     "\ufeff---\n" + one + "\ufeff---\n" + two,
		"UTF-16LE":         inUTF16(want, false),
		"UTF-16BE":         inUTF16(want, true),
		"pulled":           "Pulled: a/b:1\nDigest: sha256:ab\n" + want,
	} {
		if got, err := canonical([]byte(in)); err != nil || string(got) != want {
			t.Errorf("%s: %v %s", name, err, cmp.Diff(want, string(got)))
		}
	}
}

func TestDocumentsKeepTheirBytes(t *testing.T) {
	for in, want := range map[string]string{
		"":                                 "---\n",
		"--- # note\n" + one:               "---\n# note\n" + one,
		"# Source: c/t.yaml\n\ufeff" + one: "---\n# Source: c/t.yaml\n" + one,
		one + "a: |\n  ---\n  ...\n\n":     "---\n" + one + "a: |\n  ---\n  ...\n\n",
	} {
		if got, err := canonical([]byte(in)); err != nil || string(got) != want {
			t.Errorf("%q: %v %s", in, err, cmp.Diff(want, string(got)))
		}
	}
}

func TestErrorsGiveThePlace(t *testing.T) {
	const head = one + "---\n# Source: c/templates/t.yaml\n"
	for in, want := range map[string]string{
		head + "- a\n":     "c/templates/t.yaml: line 5: found a list where a Kubernetes object should be",
		head + "hunter2\n": "c/templates/t.yaml: line 5: found a string where a Kubernetes object should be",
		head + "kind: Secret\nmetadata:\n data:\n  name: hunter2\n  a: b: c\n": "c/templates/t.yaml: Secret, line 9: invalid YAML: mapping values are not allowed in this context",
		head + "a: b\n":            "c/templates/t.yaml: line 5: not a Kubernetes object: it has no kind",
		head + "kind: Secret\n":    "c/templates/t.yaml: Secret, line 5: not a Kubernetes object: it has no apiVersion",
		head + one + "...\n" + two: `c/templates/t.yaml: line 8: Kubernetes ignores what follows "..."; start the next document with "---"`,
		head + "kind: Secret\nmetadata:\n  name: db\ndata:\n  a: hunter2: x\n": "c/templates/t.yaml: Secret/db, line 9: invalid YAML: mapping values are not allowed in this context",
	} {
		if _, err := canonical([]byte(in)); err == nil || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", in, err, want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestReadStopsAtTheLimit(t *testing.T) {
	if _, err := manifest.Read(endless{}); !errors.Is(err, manifest.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	if data, err := manifest.Read(io.LimitReader(endless{}, manifest.MaxSize)); err != nil || len(data) != manifest.MaxSize {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
}

// What comes out is canonical, and stays as it is.
func FuzzSplit(f *testing.F) {
	for _, s := range []string{one + "---" + two, "\ufeff--- # a\r\n" + one + "...\n", "Pulled: a\n%YAML 1.1\n---\n" + one, inUTF16(one, true)} {
		f.Add([]byte(s))
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		out, err := canonical(in)
		if err != nil {
			return
		}
		if !bytes.HasPrefix(out, []byte("---\n")) || !bytes.HasSuffix(out, []byte("\n")) || bytes.Contains(out, []byte("\r")) ||
			bytes.Count(out, []byte("\n---")) != bytes.Count(out, []byte("\n---\n")) || bytes.Contains(out, []byte("\n---\n---\n")) {
			t.Fatalf("%q gave %q", in, out)
		}
		if again, err := canonical(out); err != nil || !bytes.Equal(again, out) {
			t.Fatalf("%q gave %q, then %q, %v", in, out, again, err)
		}
	})
}

func TestErrorsCarryThePlaceAsFields(t *testing.T) {
	_, err := canonical([]byte(one + "---\n# Source: c/t.yaml\nkind: Secret\nmetadata: {name: db}\n"))
	got, _ := errors.AsType[*manifest.Error](err)
	want := &manifest.Error{Template: "c/t.yaml", Object: "Secret/db", Line: 5, Msg: "not a Kubernetes object: it has no apiVersion"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
