package postrender_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/postrender"
)

const stampedWorkloads = `apiVersion: v1
kind: Pod
metadata:
  name: a
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: b
spec:
  template:
    spec: {}
`

// Under Explain each rule runs by itself.
func TestJoinedRulesGiveTheSameBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := []string{"labels", "annotations", "podLabels", "podAnnotations"}
	matches := []string{"{}", "{kind: Pod}", "{labels: '!k0'}", "[{annotations: '!k1'}]"}
	for range 100 {
		text := "rules:\n"
		for range 3 {
			key, match := keys[random.IntN(len(keys))], matches[random.IntN(len(matches))]
			for range 3 {
				text += fmt.Sprintf("- {match: %s, %s: {k%d: v%d}}\n", match, key, random.IntN(4), random.IntN(2))
			}
		}
		rules := mustLoad(t, text)
		want, err := run(rules, postrender.Options{Explain: true}, stampedWorkloads)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := run(rules, postrender.Options{}, stampedWorkloads); got != want {
			t.Fatalf("%s\ngot %v\n%s\nwant\n%s", text, err, got, want)
		}
	}
}

func TestAnErrorNamesTheJoinedRules(t *testing.T) {
	rules := mustLoad(t, "rules:\n- labels: {a: b}\n- labels: {c: d}")
	_, err := run(rules, postrender.Options{}, "{apiVersion: v1, kind: A, metadata: {labels: [a]}}")
	if err == nil || !strings.HasSuffix(err.Error(), "in rule 1 (r.yaml:2) to rule 2 (r.yaml:3)") {
		t.Error(err)
	}
}
