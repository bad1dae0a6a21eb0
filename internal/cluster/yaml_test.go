package cluster

import (
	"reflect"
	"testing"
)

func FuzzDecodeYAML(f *testing.F) {
	for _, value := range []string{
		"text", "yes", "~", "0x10", "0o7", "010", "1.0", "0.5", "1e3", "1e-9", ".inf", ".nan", "-0.0", "18446744073709551615",
		"2001-01-01", "!!timestamp 2001-01-01", "!!binary /w==", "{1: a, true: b}", "{~: a}", "[]", "{}", "[[1, 2.5], {b: c}]",
		"&x [1, {b: 2}]\nb: *x", "&x {b: 1}\nc: {<<: *x, d: 2}", "1\na: 2", `"\u2028<\ud7ff"`,
	} {
		f.Add("a: " + value)
	}
	f.Add("# nothing")
	f.Add("[a]")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := decodeYAML([]byte(text))
		want, wantErr := decodeThroughJSON([]byte(text))
		if (err != nil) != (wantErr != nil) || !reflect.DeepEqual(got, want) || !equal(got, want) {
			t.Errorf("got %#v, %v; Kubernetes reads %#v, %v", got, err, want, wantErr)
		}
	})
}
