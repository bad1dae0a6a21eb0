package compare_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

func recording(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "testdata", "helm-diff-recordings", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRecordings(t *testing.T) {
	type options = compare.Options
	settings := map[string]struct {
		options options
		format  compare.Format
	}{
		"default.txt":              {format: whole},
		"context-2.txt":            {format: compare.Format{Context: 2}},
		"context-0.txt":            {format: changesOnly},
		"color.txt":                {format: compare.Format{Context: 1, Color: true}},
		"simple.txt":               {format: compare.Format{Output: "simple"}},
		"json.txt":                 {format: compare.Format{Output: "json"}},
		"structured.txt":           {format: compare.Format{Output: "structured"}},
		"suppress-secrets.txt":     {options{SuppressKinds: []string{"Secret"}}, whole},
		"suppress-kind.txt":        {options{SuppressKinds: []string{"Deployment"}}, whole},
		"show-secrets.txt":         {options{ShowSecrets: true}, whole},
		"show-secrets-decoded.txt": {options{ShowSecretsDecoded: true}, whole},
		"line-regex.txt":           {options{SuppressLines: []*regexp.Regexp{regexp.MustCompile("step:|chart:")}}, whole},
		"no-hooks.txt":             {options{NoHooks: true}, whole},
		"include-tests.txt":        {options{IncludeTests: true}, whole},
		"find-renames.txt":         {options{FindRenames: 0.5}, whole},
		"normalize.txt":            {options{Normalize: true}, whole},
		"unreleased.txt":           {format: whole},
	}
	for _, row := range strings.Split(strings.TrimSpace(recording(t, "index.tsv")), "\n")[1:] {
		name, _, _ := strings.Cut(row, "\t")
		t.Run(name, func(t *testing.T) {
			s, known := settings[name]
			if !known {
				t.Fatal("no settings for this recording")
			}
			deployed, want := recording(t, "deployed.yaml"), recording(t, name)
			switch name {
			case "unreleased.txt":
				deployed = ""
			case "normalize.txt": // helm-diff loses the final newline
				want = strings.ReplaceAll(want, "notes: |-", "notes: |")
			}
			expect(t, report(t, deployed, recording(t, "next.yaml"), s.options, s.format), want)
		})
	}
}

func TestManualShowsARealReport(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "review.md"))
	if err != nil {
		t.Fatal(err)
	}
	got := report(t, recording(t, "deployed.yaml"), recording(t, "next.yaml"), compare.Options{Release: "ledger"}, markdown)
	if !strings.Contains(string(page), got) {
		t.Errorf("docs/review.md lacks today's report:\n%s", got)
	}
}
