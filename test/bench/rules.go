package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
)

const (
	mirror  = "mirror.example.com/bench"
	patched = "minReadySeconds: 4711"

	ourRules = `rules:
  - podLabels: {` + labelKey + `: ` + labelValue + `}
    checksums: true
  - match: {kind: Deployment}
    patch: {spec: {` + patched + `}}
    optional: true
  - images:
`
	// kustomize has no checksums for objects that it did not generate, so it does less.
	kustomizeRules = `resources: [` + streamFile + `]
labels:
  - {includeTemplates: true, pairs: {` + labelKey + `: ` + labelValue + `}}
patches:
  - target: {kind: Deployment}
    patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, spec: {` + patched + `}}"
images:
`
)

func rulesSuite(b *bench) error {
	return b.eachStream(func(s stream) error {
		ourImages, theirImages, err := moveImages(s)
		if err != nil {
			return err
		}
		dir, err := b.folder(files{"helm-stamp.yaml": ourRules + ourImages})
		if err != nil {
			return err
		}
		kustomize, err := kustomizeBuild(s, kustomizeRules+theirImages)
		if err != nil {
			return err
		}
		deployments := strings.Count(s.text, kindLine+"Deployment\n")
		checks := []check{prints(s.objects, kindLine), prints(deployments, patched), prints(max(1, deployments), labelValue), prints(max(1, deployments), mirror)}
		ours := command{args: []string{b.stamp}, dir: dir, stdin: s.path, checks: checks}
		if len(b.streams) == 0 {
			// Only the generated Deployments are known to use a ConfigMap.
			ours.checks = append(slices.Clip(checks), prints(deployments, "checksum"))
		}
		b.compare(s.name, ours, peer{"kustomize", kustomize.expecting(checks...), s.pick(faster(0), faster(5))})
		return nil
	})
}

var imageLine = regexp.MustCompile(`(?m)^[ -]+image: +["']?([\w./-]+(?::\d+/[\w./-]+)?)`)

// moveImages returns each tool's list for moving all images to the mirror.
// kustomize can't move a registry, so it gets every name.
func moveImages(s stream) (ours, theirs string, err error) {
	registries, names := map[string]bool{}, map[string]bool{}
	for _, match := range imageLine.FindAllStringSubmatch(s.text, -1) {
		if image, err := reference.ParseNormalizedNamed(match[1]); err == nil {
			registries[fmt.Sprintf("      - {registry: %q, newRegistry: %s}\n", reference.Domain(image), mirror)] = true
			names[fmt.Sprintf("  - {name: %q, newName: %s/%s}\n", match[1], mirror, reference.Path(image))] = true
		}
	}
	if len(names) == 0 {
		return "", "", fmt.Errorf("%s names no image", s.name)
	}
	return strings.Join(slices.Sorted(maps.Keys(registries)), ""), strings.Join(slices.Sorted(maps.Keys(names)), ""), nil
}
