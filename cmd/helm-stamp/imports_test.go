package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Every helm command that goes through the wrapper pays for each linked package at start-up.
// Measure one with GODEBUG=inittrace=1 before you allow it.
func TestNoHeavyImports(t *testing.T) {
	heavy := []string{
		"testing",
		"helm.sh/",
		"k8s.io/apiextensions-apiserver",
		"k8s.io/apiserver",
		"k8s.io/cli-runtime",
		"k8s.io/client-go/applyconfigurations/internal",
		"k8s.io/client-go/discovery",
		"k8s.io/client-go/kubernetes",
		"k8s.io/client-go/restmapper",
		"k8s.io/kubectl",
		"sigs.k8s.io/controller-runtime",
		"sigs.k8s.io/kustomize/api",
		"sigs.k8s.io/kustomize/kyaml/openapi",
	}
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps").Output()
	if err != nil || len(out) == 0 {
		t.Fatal(err)
	}
	for pkg := range strings.FieldsSeq(string(out)) {
		if slices.ContainsFunc(heavy, func(prefix string) bool { return strings.HasPrefix(pkg, prefix) }) {
			t.Errorf("the binary links %s", pkg)
		}
	}
}
