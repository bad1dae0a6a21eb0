package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

const yqStamps = `select(.kind) | .metadata.labels.` + labelKey + ` = "` + labelValue + `"` +
	` | .metadata.annotations.` + annotationKey + ` = "` + annotationValue + `"`

func filterSuite(b *bench) error {
	yq, err := testenv.FindTool("yq")
	if err != nil {
		return err
	}
	return b.eachStream(func(s stream) error {
		if err := b.compareStamps(s, yq); err != nil {
			return err
		}
		if err := b.compareEdits(s); err != nil {
			return err
		}
		if err := b.comparePolicy(s); err != nil {
			return err
		}
		b.compareLibraries(s)
		return nil
	})
}

func (b *bench) compareStamps(s stream, yq string) error {
	ours, kustomize, err := b.filterPair(stamps, s)
	if err != nil {
		return err
	}
	withYQ := &command{args: []string{yq, yqStamps}, stdin: s.path, checks: ours.checks}

	// Without Helm's marks, helm-stamp has to check each document in full.
	unmarked := *ours
	unmarked.stdin, err = b.file(streamFile, sourceComment.ReplaceAllString(s.text, ""))
	if err != nil {
		return err
	}

	b.compare(interleaved, inColumn(s.title,
		comparison{row: "Stamps: times as fast as yq", ours: ours, theirs: withYQ, show: timesAsFast},
		comparison{row: "Stamps: times as fast as kustomize", ours: ours, theirs: kustomize, show: timesAsFast},
		comparison{row: "Stamps: peak memory, ours and kustomize's", ours: ours, theirs: kustomize, show: bothPeaks},
		comparison{row: "Stamps, without `# Source:` lines: times as fast as yq", ours: &unmarked, theirs: withYQ, show: timesAsFast},
	)...)
	return nil
}

var sourceComment = regexp.MustCompile(`(?m)^# Source: .*\n`)

func (b *bench) compareEdits(s stream) error {
	ours, kustomize, err := b.filterPair(edits, s)
	if err != nil {
		return err
	}
	row := edits.name + ": times as fast as kustomize"
	b.compare(interleaved, comparison{row: row, column: s.title, ours: ours, theirs: kustomize, show: timesAsFast})
	return nil
}

const functionConfigFormat = `apiVersion: helm-stamp/v1
kind: Rules
metadata:
  name: policy
  annotations:
    config.kubernetes.io/function: |
      exec: {path: %q}
spec:
%s`

func (b *bench) comparePolicy(s stream) error {
	ours, kustomize, err := b.filterPair(policy, s)
	if err != nil {
		return err
	}
	dir, err := b.kustomizeFolder("transformers: [function.yaml]\n", s.text)
	if err != nil {
		return err
	}
	config := files{"function.yaml": fmt.Sprintf(functionConfigFormat, b.stamp, indent(policy.rules, "  "))}
	if err := config.write(dir); err != nil {
		return err
	}
	function := &command{args: []string{"kustomize", "build", "--enable-alpha-plugins", "--enable-exec", dir}, checks: ours.checks}

	b.compare(interleaved, inColumn(s.title,
		comparison{row: "The policy: times as fast as kustomize", ours: ours, theirs: kustomize, show: timesAsFast},
		comparison{row: "The policy as kustomize's KRM function: times as fast as kustomize alone", ours: function, theirs: kustomize, show: timesAsFast},
	)...)
	return nil
}

// filterPair returns helm-stamp's command and kustomize's for the same work.
func (b *bench) filterPair(set ruleSet, s stream) (ours, kustomize *command, err error) {
	rules, err := b.rulesVariable(set.rules)
	if err != nil {
		return nil, nil, err
	}
	dir, err := b.kustomizeFolder(set.kustomization(s.inventory), s.text)
	if err != nil {
		return nil, nil, err
	}
	checks := append(set.checks(s.inventory), prints(s.objects, kindLine))
	ours = &command{args: []string{b.stamp}, env: []string{rules}, stdin: s.path, checks: checks}
	kustomize = &command{args: []string{"kustomize", "build", dir}, checks: checks}
	return ours, kustomize, nil
}

func indent(text, prefix string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(prefix + line)
	}
	return indented.String()
}
