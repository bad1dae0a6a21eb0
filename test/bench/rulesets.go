package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/distribution/reference"
)

// A ruleSet is one piece of work, in helm-stamp's words and in kustomize's.
type ruleSet struct {
	name  string
	rules string
	// kustomization gives the nearest equivalent, less its resources.
	kustomization func(inventory) string
	// checks tell whether either tool did the work.
	checks func(inventory) []check
}

// The values that the rules write. They occur in no input.
const (
	labelKey        = "bench-team"
	labelValue      = "bench-label-value"
	annotationKey   = "bench-commit"
	annotationValue = "bench-annotation-value"
	label           = "{" + labelKey + ": " + labelValue + "}"
	annotation      = "{" + annotationKey + ": " + annotationValue + "}"

	mirror       = "mirror.bench.example"
	pullSecret   = "bench-pull-secret"
	toleration   = "bench-toleration"
	memory       = "47Mi"
	patchedField = "minReadySeconds: 4711"
)

var oneLabel = ruleSet{
	name:          "One label",
	rules:         "labels: " + label + "\n",
	kustomization: func(inventory) string { return "labels: [{pairs: " + label + "}]\n" },
	checks:        func(in inventory) []check { return []check{prints(in.objects, labelValue)} },
}

var stamps = ruleSet{
	name:  "Stamps",
	rules: oneLabel.rules + "annotations: " + annotation + "\n",
	kustomization: func(in inventory) string {
		return oneLabel.kustomization(in) + "commonAnnotations: " + annotation + "\n"
	},
	checks: func(in inventory) []check {
		return append(oneLabel.checks(in), prints(in.objects, annotationValue))
	},
}

const (
	pullSecrets = "[{name: " + pullSecret + "}]"
	tolerations = "[{key: " + toleration + ", operator: Exists}]"
	resources   = "{requests: {cpu: 10m, memory: " + memory + "}}"

	policyRules = `rules:
  - pods:
      append:
        imagePullSecrets: ` + pullSecrets + `
        tolerations: ` + tolerations + `
    containers:
      default:
        resources: ` + resources + `
  - images:
      - newRegistry: "` + mirror + `/{registry}"
  - allowedRegistries: [` + mirror + `]
`

	podPatch = "{template: {spec: {imagePullSecrets: " + pullSecrets + ", tolerations: " + tolerations + "}}}"

	// kustomize does less than the policy. It replaces the chart's tolerations,
	// overwrites the resources of only the first container, and checks no registry.
	policyPatches = `patches:
  - target: {kind: Deployment|StatefulSet|DaemonSet|Job}
    patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, spec: ` + podPatch + `}"
  - target: {kind: CronJob}
    patch: "{apiVersion: batch/v1, kind: CronJob, metadata: {name: any}, spec: {jobTemplate: {spec: ` + podPatch + `}}}"
  - target: {kind: Deployment|StatefulSet|DaemonSet|Job}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/resources, value: ` + resources + `}
  - target: {kind: CronJob}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/resources, value: ` + resources + `}
`
)

var policy = ruleSet{
	name:          "The policy",
	rules:         policyRules,
	kustomization: func(in inventory) string { return policyPatches + kustomizeImages(in) },
	checks: func(in inventory) []check {
		return []check{
			prints(in.workloads, pullSecret),
			prints(in.workloads, toleration),
			prints(in.workloads, mirror),
			prints(in.withoutResources, memory),
		}
	},
}

const (
	editRules = `rules:
  - podLabels: ` + label + `
    checksums: true
  - match: {kind: Deployment}
    patch: {spec: {` + patchedField + `}}
    optional: true
`
	// kustomize has no checksums for objects that it did not generate, so it does less.
	editKustomization = `labels: [{includeTemplates: true, pairs: ` + label + `}]
patches:
  - target: {kind: Deployment}
    patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, spec: {` + patchedField + `}}"
`
)

var edits = ruleSet{
	name:          "Pod labels, checksums and a patch",
	rules:         editRules,
	kustomization: func(inventory) string { return editKustomization },
	checks: func(in inventory) []check {
		return []check{prints(in.deployments, labelValue), prints(in.deployments, patchedField)}
	},
}

// kustomizeImages moves each image to the mirror by name, because kustomize can't move a registry.
func kustomizeImages(in inventory) string {
	entries := map[string]bool{}
	for _, image := range in.images {
		written, isName := imageName(image)
		full, err := reference.ParseNormalizedNamed(written)
		if isName && err == nil {
			entries[fmt.Sprintf("  - {name: %q, newName: %s/%s}\n", written, mirror, full.Name())] = true
		}
	}
	return "images:\n" + strings.Join(slices.Sorted(maps.Keys(entries)), "")
}

// imageName returns an image as it is written, less its tag and digest.
func imageName(image string) (string, bool) {
	parsed, err := reference.Parse(image)
	if err != nil {
		return "", false
	}
	named, isNamed := parsed.(reference.Named)
	if !isNamed {
		return "", false
	}
	return named.Name(), true
}

// rulesVariable writes a rules file and returns the variable that names it.
func (b *bench) rulesVariable(rules string) (string, error) {
	path, err := b.file("rules.yaml", rules)
	return "HELM_STAMP_RULES=" + path, err
}

// kustomizeFolder writes a kustomization for the streamFile beside it, which holds the text.
func (b *bench) kustomizeFolder(kustomization, text string) (string, error) {
	return b.folder(files{
		"kustomization.yaml": "resources: [" + streamFile + "]\n" + kustomization,
		streamFile:           text,
	})
}
