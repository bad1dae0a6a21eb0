package main

import "os"

func routesSuite(b *bench) error {
	return b.eachRelease(func(r *release) error {
		deploy := r.upgrade(r.helm, "helm")
		if err := b.compareMarkdownRoutes(r, deploy); err != nil {
			return err
		}
		return b.compareLiveRoutes(r, deploy)
	})
}

// compareMarkdownRoutes compares with helm-diff's text, since it has no Markdown.
func (b *bench) compareMarkdownRoutes(r *release, deploy *command) error {
	edited, err := b.edited(r.chart)
	if err != nil {
		return err
	}
	reportPath, err := b.file("report.md", "")
	if err != nil {
		return err
	}
	viaStamp, viaHelm, err := r.helmfileDiffs(r.helm.withEnv("HELM_STAMP_REPORT="+reportPath), edited)
	if err != nil {
		return err
	}
	findingEdit := func(diff *command) *command {
		return r.after(deploy, diff.findingChanges(prints(1, editedValue)))
	}

	binary := findingEdit(r.diff(r.helm, edited, "helm-stamp").with("--output=markdown"))
	plugin := findingEdit(r.diff(r.helm, edited, "helm", "stamp").with("--output=markdown"))
	helmDiff := r.helm.ifHelmDiff(findingEdit(r.diff(r.helm, edited, "helm")))
	reporting := findingEdit(viaStamp)
	reporting.result = func() ([]byte, error) { return takeFile(reportPath) }
	helmfileDiff := r.helm.ifHelmDiff(findingEdit(viaHelm))

	b.compare(interleaved, r.helm.inColumn(r.chart.title,
		comparison{row: "Markdown, `helm-stamp diff`: times as fast as helm-diff", ours: binary, theirs: helmDiff, show: timesAsFast},
		comparison{row: "Markdown, `helm stamp diff`: times as fast as helm-diff", ours: plugin, theirs: helmDiff, show: timesAsFast},
		comparison{row: "Markdown, `helmfile diff`: times as fast as with helm-diff", ours: reporting, theirs: helmfileDiff, show: timesAsFast},
	)...)
	return nil
}

// takeFile reads a file and removes it, so that the next run has to write it again.
func takeFile(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return content, os.Remove(path)
}

func (b *bench) compareLiveRoutes(r *release, deploy *command) error {
	viaStamp, viaHelm, err := r.helmfileDiffs(r.helm.withEnv("HELM_DIFF_THREE_WAY_MERGE=true"), r.chart)
	if err != nil {
		return err
	}
	findingDrift := func(diff *command) *command {
		return r.afterDrift(deploy, diff.with("--no-hooks").findingChanges(prints(1, driftName)))
	}

	plugin := r.afterDrift(deploy, r.liveDiff(r.helm, "helm", "stamp"))
	helmDiff := r.helm.ifHelmDiff(r.afterDrift(deploy, r.liveDiff(r.helm, "helm")))
	ourHelmfile := findingDrift(viaStamp)
	theirHelmfile := r.helm.ifHelmDiff(findingDrift(viaHelm))

	b.compare(interleaved, r.helm.inColumn(r.chart.title,
		comparison{row: "Live, `helm stamp diff`: times as fast as helm-diff", ours: plugin, theirs: helmDiff, show: timesAsFast},
		comparison{row: "Live, `helmfile diff`: times as fast as with helm-diff", ours: ourHelmfile, theirs: theirHelmfile, show: timesAsFast},
	)...)
	return nil
}

// helmfileDiffs returns `helmfile diff` of the release against a chart, with helm-stamp and with helm-diff.
func (r *release) helmfileDiffs(h helm, c chart) (ours, theirs *command, err error) {
	file := helmfile{Releases: []helmfileRelease{{Name: r.name, Namespace: r.namespace, Chart: c.dir}}}
	ours, theirs, err = r.bench.helmfilePair(h, file)
	if err != nil {
		return nil, nil, err
	}
	return ours.with("diff", "--detailed-exitcode"), theirs.with("diff", "--detailed-exitcode"), nil
}
