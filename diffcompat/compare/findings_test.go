package compare_test

import (
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

func TestMaskFindings(t *testing.T) {
	// The object is unchanged, as one that a live diff warns of may be.
	stream := configMap("data: {token: open sesame, pin: 4242, word: be, lines: \"x\\ny\"}\nother: shown\n")
	for reason, want := range map[string]string{
		`Invalid value: "open sesame": must be a name`: `Invalid value: [redacted]: must be a name`,
		`denied request: open sesame is weak`:          `denied request: [redacted] is weak`,
		`Invalid value: 4242: must be below 42420`:     `Invalid value: [redacted]: must be below 42420`,
		`"be" and "x\ny" must be "shown"`:              `[redacted] and [redacted] must be "shown"`,
	} {
		result := streams(t, stream, stream, compare.Options{Mask: paths("data")})
		result.Add(compare.Finding{Kind: compare.Refusal, Reason: reason})
		if err := result.MaskFindings([]byte(stream)); err != nil {
			t.Fatal(err)
		}
		expect(t, result.Findings()[0].Reason, want)
	}
}
