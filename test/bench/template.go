package main

import (
	"fmt"
	"slices"
)

func passThroughSuite(b *bench) error {
	return b.eachHelm(func(h helm) error {
		stamping, err := b.withRules(h, stamps)
		if err != nil {
			return err
		}
		version := prints(1, fmt.Sprintf("v%d.", h.major))
		b.compare(interleaved, h.inColumn("`version --short`", comparison{
			row:    "Time added to Helm's",
			ours:   stamping.command("helm-stamp", "version", "--short").expecting(version),
			theirs: h.command("helm", "version", "--short").expecting(version),
			show:   timeAdded,
		})...)
		return nil
	})
}

func templateSuite(b *bench) error {
	return b.eachChart(func(c chart) error {
		return b.eachHelm(func(h helm) error {
			for _, compare := range []func(helm, chart) error{b.compareTemplate, b.compareHelmfileTemplate, b.compareArgoCD} {
				if err := compare(h, c); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// templateCommand renders the chart with a program that stands where helm does.
func templateCommand(h helm, c chart, program ...string) *command {
	args := slices.Concat(program, []string{"template", releaseName, c.dir}, renderFlags)
	return h.command(args...).expecting(prints(c.objects, kindLine))
}

func (b *bench) compareTemplate(h helm, c chart) error {
	plain := templateCommand(h, c, "helm")
	var comparisons []comparison
	for _, set := range []ruleSet{stamps, policy} {
		stamping, err := b.withRules(h, set)
		if err != nil {
			return err
		}
		kustomizeFlags, err := b.kustomizeFlags(h, set, c)
		if err != nil {
			return err
		}
		checks := slices.Concat(plain.checks, set.checks(c.inventory))
		binary := templateCommand(stamping, c, "helm-stamp").expecting(checks...)
		plugin := templateCommand(stamping, c, "helm", "stamp").expecting(checks...)
		renderer := templateCommand(stamping, c, "helm").with("--post-renderer=" + h.stampRenderer).expecting(checks...)
		kustomize := plain.with(kustomizeFlags...).expecting(checks...)

		comparisons = append(comparisons,
			comparison{row: set.name + ", `helm-stamp template`: multiple of Helm's time", ours: binary, theirs: plain, show: timesAsLong},
			comparison{row: set.name + ", `helm-stamp template`: times as fast as Helm with kustomize", ours: binary, theirs: kustomize, show: timesAsFast},
			comparison{row: set.name + ", `helm stamp template`: multiple of Helm's time", ours: plugin, theirs: plain, show: timesAsLong},
			comparison{row: set.name + ", `helm template --post-renderer`: multiple of Helm's time", ours: renderer, theirs: plain, show: timesAsLong},
		)
	}
	b.compare(interleaved, h.inColumn(c.title, comparisons...)...)
	return nil
}

// listImagesScript takes helmfile's command line as its arguments.
const listImagesScript = `"$@" | helm-stamp list-images`

func (b *bench) compareHelmfileTemplate(h helm, c chart) error {
	stamping, err := b.withRules(h, policy)
	if err != nil {
		return err
	}
	release := helmfileRelease{Name: releaseName, Namespace: "demo", Chart: c.dir, KubeVersion: "1.34.0"}
	ours, theirs, err := b.helmfilePair(stamping, helmfile{Releases: []helmfileRelease{release}})
	if err != nil {
		return err
	}
	plain := theirs.with("template").expecting(prints(c.objects, kindLine))
	stamped := ours.with("template").expecting(slices.Concat(plain.checks, policy.checks(c.inventory))...)
	listed := h.command("sh", "-c", listImagesScript, "sh").with(plain.args...).expecting(listsImages(c.inventory)...)

	b.compare(interleaved, h.inColumn(c.title,
		comparison{row: "The policy, `helmfile template`: multiple of its time with Helm", ours: stamped, theirs: plain, show: timesAsLong},
		comparison{row: "`helmfile template` piped to `list-images`: multiple of its time alone", ours: listed, theirs: plain, show: timesAsLong},
	)...)
	return nil
}

var argoCDEnv = []string{
	"ARGOCD_APP_NAME=" + releaseName,
	"ARGOCD_APP_NAMESPACE=demo",
	"ARGOCD_APP_SOURCE_PATH=.",
	"KUBE_VERSION=1.34.0",
	"KUBE_API_VERSIONS=apps/v1",
}

func (b *bench) compareArgoCD(h helm, c chart) error {
	dir, err := b.copyFolder(c.dir, files{"helm-stamp.yaml": policy.rules})
	if err != nil {
		return err
	}
	plain := templateCommand(h, c, "helm").with("--include-crds", "--api-versions=apps/v1")
	generate := h.withEnv(argoCDEnv...).command("helm-stamp", "argocd", "generate")
	generate.dir = dir
	generate.checks = slices.Concat(plain.checks, policy.checks(c.inventory))

	row := "The policy, `argocd generate`: multiple of Helm's time"
	b.compare(interleaved, h.inColumn(c.title, comparison{row: row, ours: generate, theirs: plain, show: timesAsLong})...)
	return nil
}
