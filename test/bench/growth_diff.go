package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

var diffShapes = []shape{
	{name: "A diff of a List of 2,000 Secrets that hold `&&`", size: 2000, generate: listOfSecrets},
	{name: "A diff of 400 renames", size: 400, generate: renames},
	{name: "A diff of 2,000 `generateName` hooks", size: 2000, generate: generatedHooks},
	{name: "A diff of a replaced 33,000-line dashboard", size: 33_000, generate: replacedDashboard},
	{name: "A diff of a shuffled 40,000-line document", size: 40_000, generate: shuffledDocument},
	{name: "A diff of a 40,000-line document edited at both ends", size: 40_000, generate: editedAtBothEnds},
	{name: "A Markdown report of 5,000 changed workloads", size: 5000, generate: markdownOfWorkloads},
}

// diffing is the work of comparing two streams that differ.
func diffing(before, after string, checks ...check) work {
	return work{
		files:  files{"old.yaml": before, "new.yaml": after},
		args:   []string{"diff", "files", "old.yaml", "new.yaml", "--detailed-exitcode"},
		exit:   2,
		checks: checks,
	}
}

// withEdit is diffing for a stream whose word "original" becomes editedValue.
func withEdit(stream string, checks ...check) work {
	return diffing(stream, strings.ReplaceAll(stream, "original", editedValue), checks...)
}

const secretItemFormat = `- apiVersion: v1
  kind: Secret
  metadata:
    name: secret-%d
  stringData:
    script: "test -f /etc/ready && echo original"
`

func listOfSecrets(n int) work {
	return withEdit(listHeader+numbered(n, secretItemFormat), prints(n, changedMark), printsExactly(0, editedValue))
}

func renames(n int) work {
	named := func(prefix string) string {
		return repeat(n, func(i int) string {
			entries := numbered(20, fmt.Sprintf("  key-%%d: value-%d\n", i))
			return configMap(fmt.Sprint(prefix, i), entries)
		})
	}
	w := diffing(named("old-"), named("new-"), printsExactly(n, changedMark))
	w.args = append(w.args, "--find-renames=0.5")
	return w
}

const hookFormat = `---
apiVersion: batch/v1
kind: Job
metadata:
  generateName: migrate-
  annotations:
    helm.sh/hook: pre-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: registry.example.com/shop/migrate:1.0
          args: [step-%d, original]
`

func generatedHooks(n int) work {
	return withEdit(numbered(n, hookFormat), prints(n, editedValue))
}

// textDocument gives a ConfigMap with one value, made of these lines.
func textDocument(lines string) string {
	return configMap("text", "  text: |\n"+indent(lines, "    "))
}

const panelFormat = `{
  "id": %[1]d,
  "title": "%[2]s %[1]d",
  "type": "timeseries",
  "targets": [
    {
      "expr": "rate(%[2]s_%[1]d_total[5m])",
      "refId": "A"
    }
  ]
},
`

// replacedDashboard has what makes such a diff hard: many lines that repeat, among lines that all differ.
func replacedDashboard(lines int) work {
	panels := lines / strings.Count(panelFormat, "\n")
	dashboard := func(firstID int, metric string) string {
		list := repeat(panels, func(i int) string { return fmt.Sprintf(panelFormat, firstID+i, metric) })
		return textDocument("{\"panels\": [\n" + list + "{}]}\n")
	}
	return diffing(dashboard(0, "original"), dashboard(panels, editedValue), prints(2*panels, editedValue))
}

func shuffledDocument(lines int) work {
	order := rand.New(rand.NewPCG(1, 1)).Perm(lines)
	shuffled := repeat(lines, func(i int) string { return fmt.Sprintf("line %d\n", order[i]) })
	return diffing(textDocument(numbered(lines, "line %d\n")), textDocument(shuffled), prints(lines/2, "\n+ "))
}

func editedAtBothEnds(lines int) work {
	return withEdit(textDocument("original\n"+numbered(lines, "line %d\n")+"original\n"), printsExactly(2, editedValue))
}

func markdownOfWorkloads(n int) work {
	before := numbered(n, workloadFormat)
	w := diffing(before, strings.ReplaceAll(before, ":1.0\n", ":"+editedValue+"\n"), prints(1, editedValue))
	w.args = append(w.args, "--output=markdown")
	return w
}
