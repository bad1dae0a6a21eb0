package main

func deploySuite(b *bench) error {
	return b.eachRelease(b.compareDeploys)
}

func (b *bench) compareDeploys(r *release) error {
	stamping, err := b.withRules(r.helm, stamps)
	if err != nil {
		return err
	}
	enforcing, err := b.withRules(r.helm, policy)
	if err != nil {
		return err
	}
	kustomizeFlags, err := b.kustomizeFlags(r.helm, stamps, r.chart)
	if err != nil {
		return err
	}

	plain := r.upgrade(r.helm, "helm")
	rendered := r.chart.inventory
	cat := r.redeploy(plain.with("--post-renderer="+r.helm.catRenderer), nil)
	kustomize := r.redeploy(plain.with(kustomizeFlags...), stamps.checks(rendered))
	stamped := r.redeploy(r.upgrade(stamping, "helm-stamp"), stamps.checks(rendered))
	withPolicy := r.redeploy(r.upgrade(enforcing, "helm-stamp"), policy.checks(rendered))

	b.compare(inBlocks, r.helm.inColumn(r.chart.title,
		comparison{row: "Stamps: multiple of the time of Helm with `cat`", ours: stamped, theirs: cat, show: timesAsLong},
		comparison{row: "The policy: multiple of the time of Helm with `cat`", ours: withPolicy, theirs: cat, show: timesAsLong},
		comparison{row: "Stamps: times as fast as Helm with kustomize", ours: stamped, theirs: kustomize, show: timesAsFast},
	)...)
	return nil
}

// redeploy returns the job of running an upgrade over its own result, so that no
// side pays for undoing another's edits. The checks apply to the stored manifest.
func (r *release) redeploy(upgrade *command, checks []check) *command {
	// With the history full from the second run on, no run has more of it to read than another.
	upgrade = upgrade.with("--history-max=2").expecting(prints(1, "STATUS: deployed"))
	timed := r.after(upgrade, upgrade)
	timed.result = r.storedManifest
	timed.checks = append(checks, prints(r.chart.objects, kindLine))
	return timed
}
