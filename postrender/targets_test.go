package postrender_test

import (
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/postrender"
)

func TestADeletionPassesTwiceIfTheStreamShowsTheFirstPass(t *testing.T) {
	const (
		kept     = "{apiVersion: v1, kind: Kept, metadata: {name: a}}\n"
		in       = kept + "---\n{apiVersion: v1, kind: Gone, metadata: {name: a}}\n"
		deletion = "rules:\n- {match: {kind: Gone}, patch: {$patch: delete}}\n"
	)
	for other, showsAPass := range map[string]bool{
		"labels: {a: b}":                            true,
		"- annotations: {a: b}":                     true,
		"- patch: {patched: true}":                  true,
		"- images: [{name: nginx, newTag: latest}]": false,
		"- {match: {kind: Other}, labels: {a: b}}":  false,
		"": false,
	} {
		rules := mustLoad(t, deletion+other)
		if _, err := run(rules, postrender.Options{}, kept); err == nil {
			t.Errorf("%q: a first pass with nothing to delete succeeds", other)
		}
		once, err := run(rules, postrender.Options{}, in)
		if err != nil {
			t.Fatal(err)
		}
		var log strings.Builder
		twice, err := run(rules, postrender.Options{Log: &log}, once)
		passes := err == nil && twice == once && strings.Contains(log.String(), "finds nothing to delete")
		if passes != showsAPass {
			t.Errorf("%q: the second pass gives %v, %s", other, err, &log)
		}
	}
}
