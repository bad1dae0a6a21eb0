package main

import (
	"strings"
	"time"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// addedRoundTrip is what a real cluster's distance adds to each request.
const addedRoundTrip = 30 * time.Millisecond

func diffSuite(b *bench) error {
	cluster, err := testenv.StartCluster()
	if err != nil {
		return err
	}
	listener, err := startRelay(strings.TrimPrefix(cluster.URL, "https://"), addedRoundTrip)
	if err != nil {
		return err
	}
	defer listener.Close()
	distant, err := b.kubeconfigVia(cluster, listener.Addr().String())
	if err != nil {
		return err
	}

	return b.eachRelease(func(r *release) error {
		links := []link{
			{column: r.chart.title + ", loopback", helm: r.helm},
			{column: r.chart.title + ", 30 ms", helm: r.helm.withEnv(distant)},
		}
		if err := b.comparePlainDiffs(r, links); err != nil {
			return err
		}
		return b.compareStampedDiffs(r, links)
	})
}

// A link is one way to reach the cluster.
type link struct {
	column string
	helm   helm
}

// compareDiffs times one row of the table. job makes the same command for helm-stamp and for helm-diff.
func (b *bench) compareDiffs(l link, row string, job func(program string) *command) {
	b.compare(interleaved, l.helm.inColumn(l.column, comparison{
		row:    row + ": times as fast as helm-diff",
		ours:   job("helm-stamp"),
		theirs: l.helm.ifHelmDiff(job("helm")),
		show:   timesAsFast,
	})...)
}

// comparePlainDiffs times the diffs of a release that was deployed with no stamps.
func (b *bench) comparePlainDiffs(r *release, links []link) error {
	edited, err := b.edited(r.chart)
	if err != nil {
		return err
	}
	labelRules, err := b.rulesVariable(oneLabel.rules)
	if err != nil {
		return err
	}
	deploy := r.upgrade(r.helm, "helm")
	for _, l := range links {
		b.compareDiffs(l, "Unchanged", func(program string) *command {
			return r.after(deploy, r.diff(l.helm, r.chart, program).expecting(printsNothing))
		})
		b.compareDiffs(l, "One value changed", func(program string) *command {
			diff := r.diff(l.helm, edited, program)
			return r.after(deploy, diff.findingChanges(prints(1, editedValue), printsExactly(1, changedMark)))
		})
		b.compareDiffs(l, "Every object changed", func(program string) *command {
			diff := r.stampedDiff(l.helm.withEnv(labelRules), program)
			return r.after(deploy, diff.findingChanges(prints(r.chart.objects, changedMark)))
		})
		b.compareDiffs(l, "Live, with `--three-way-merge`", func(program string) *command {
			return r.afterDrift(deploy, r.liveDiff(l.helm, program))
		})
	}
	return nil
}

// changedMark ends the heading of each changed object.
const changedMark = " has changed:\n"

func (b *bench) compareStampedDiffs(r *release, links []link) error {
	rules, err := b.rulesVariable(stamps.rules)
	if err != nil {
		return err
	}
	deploy := r.upgrade(r.helm.withEnv(rules), "helm-stamp").expecting(stamps.checks(r.chart.inventory)...)
	deploy.result = r.storedManifest
	for _, l := range links {
		b.compareDiffs(l, "Unchanged, with stamps", func(program string) *command {
			return r.after(deploy, r.stampedDiff(l.helm.withEnv(rules), program).expecting(printsNothing))
		})
	}
	return nil
}

// stampedDiff gives helm-diff the same stamps as helm-stamp has, with helm-stamp as its post-renderer.
func (r *release) stampedDiff(h helm, program string) *command {
	diff := r.diff(h, r.chart, program)
	if program == "helm" {
		return diff.with("--post-renderer=" + h.stampRenderer)
	}
	return diff
}

// liveDiff must find the object that afterDrift deletes. It leaves out hooks, since none was deployed.
func (r *release) liveDiff(h helm, program ...string) *command {
	return r.diff(h, r.chart, program...).with("--three-way-merge", "--no-hooks").findingChanges(prints(1, driftName))
}
