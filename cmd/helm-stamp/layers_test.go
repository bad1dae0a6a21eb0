package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The table in the architecture page lists every package, and each imports only those below it.
func TestImportsGoDownTheTable(t *testing.T) {
	const module = "github.com/helm-stamp/helm-stamp/"
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]int{}
	for i, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|").FindAllStringSubmatch(string(page), -1) {
		rows[module+row[1]] = i
	}
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := 0
	for line := range strings.Lines(string(out)) {
		pkg, imports, _ := strings.Cut(line, " ")
		row, isListed := rows[pkg]
		if !isListed {
			t.Errorf("the table lacks %s", pkg)
			continue
		}
		packages++
		for imported := range strings.FieldsSeq(imports) {
			if importedRow, isOurs := rows[imported]; isOurs && importedRow < row {
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			}
		}
	}
	if packages != len(rows) {
		t.Errorf("the table has %d rows for %d packages", len(rows), packages)
	}
}
