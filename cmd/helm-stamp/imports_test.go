package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Every helm command that goes through the wrapper pays for each linked package at start-up.
func TestNoHeavyImports(t *testing.T) {
	allowed := []string{
		"github.com/helm-stamp/helm-stamp", "github.com/agnivade/levenshtein", "github.com/aymanbagabas/go-udiff",
		"github.com/evanphx/json-patch/v5", "github.com/go-logr/logr", "github.com/sergi/go-diff", "github.com/spf13/pflag",
		"go.yaml.in/yaml/v2", "go.yaml.in/yaml/v3", "golang.org/x/sync", "golang.org/x/sys", "golang.org/x/term", "golang.org/x/text",
		"k8s.io/apimachinery", "k8s.io/klog/v2", "k8s.io/utils",
	}
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{.ImportPath}} {{with .Module}}{{.Path}}{{end}}").Output()
	if err != nil || len(out) == 0 {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		pkg, module, _ := strings.Cut(strings.TrimSpace(line), " ")
		if module != "" && !slices.Contains(allowed, module) || pkg == "net/http" || pkg == "testing" || pkg == "k8s.io/apimachinery/pkg/runtime" {
			t.Errorf("the binary links %s", pkg)
		}
	}
}
