package main

import (
	"errors"
	"fmt"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func applySuite(b *bench) error {
	var shapes []chartShape
	for i := range 10 {
		shapes = append(shapes, chartShape{name: fmt.Sprint("app-", i), apps: 1 + i})
	}
	charts, err := b.givenOrGenerated(b.releases, shapes)
	if err != nil {
		return err
	}
	cluster, err := testenv.StartCluster()
	if err != nil {
		return err
	}

	err = b.eachHelm(func(h helm) error {
		f := &fleet{bench: b, helm: h.withEnv(cluster.Env())}
		for _, c := range charts {
			f.releases = append(f.releases, &release{bench: b, helm: f.helm, name: c.name, namespace: namespaceOf(c), chart: c})
		}
		return errors.Join(f.compareApply(oneLabel), f.compareApply(policy), f.uninstall())
	})
	return errors.Join(err, b.removeCRDs(cluster))
}

// fleet is the releases of one helmfile.
type fleet struct {
	bench    *bench
	helm     helm
	releases []*release
	state    deployState
	// changes counts the edits that were made to the first release.
	changes int
}

func (f *fleet) compareApply(set ruleSet) error {
	ours, err := f.withHelmStamp(set)
	if err != nil {
		return err
	}
	theirs, err := f.withKustomize(set)
	if err != nil {
		return err
	}

	const against = ": times as fast as helm-diff with kustomize"
	column := fmt.Sprintf("%d releases", len(f.releases))
	f.bench.compare(inBlocks, f.helm.inColumn(column,
		comparison{
			row:    set.name + ", unchanged" + against,
			ours:   f.applyUnchanged(ours, set),
			theirs: f.helm.ifHelmDiff(f.applyUnchanged(theirs, set)),
			show:   timesAsFast,
		},
		comparison{
			row:    set.name + ", one change" + against,
			ours:   f.applyOneChange(ours, set),
			theirs: f.helm.ifHelmDiff(f.applyOneChange(theirs, set)),
			show:   timesAsFast,
		},
	)...)
	return nil
}

func (f *fleet) withHelmStamp(set ruleSet) (*command, error) {
	h, err := f.bench.withRules(f.helm, set)
	if err != nil {
		return nil, err
	}
	return f.bench.helmfileCommand(h, f.helmfile("helm-stamp"))
}

func (f *fleet) withKustomize(set ruleSet) (*command, error) {
	file := f.helmfile("helm")
	for i, r := range f.releases {
		dir, err := f.bench.kustomizeFolder(set.kustomization(r.chart.inventory), "")
		if err != nil {
			return nil, err
		}
		file.Releases[i].PostRenderer = f.helm.kustomizeRenderer
		file.Releases[i].PostRendererArgs = []string{dir}
	}
	return f.bench.helmfileCommand(f.helm, file)
}

func (f *fleet) helmfile(helmBinary string) helmfile {
	file := helmfile{HelmBinary: helmBinary}
	for _, r := range f.releases {
		file.Releases = append(file.Releases, helmfileRelease{Name: r.name, Namespace: r.namespace, Chart: r.chart.dir})
		if r.chart.hooks > 0 {
			// Nothing in the cluster would ever finish a Job.
			file.HelmDefaults.DiffArgs = []string{"--no-hooks"}
			file.HelmDefaults.SyncArgs = []string{"--no-hooks"}
		}
	}
	return file
}

// apply expects helmfile to compare every release, and to upgrade that many.
func (f *fleet) apply(helmfile *command, upgrades int) *command {
	apply := helmfile.with("apply")
	apply.withStderr = true
	apply.checks = []check{prints(len(f.releases), "Comparing release="), printsExactly(upgrades, "has been upgraded")}
	return apply
}

func (f *fleet) applyUnchanged(helmfile *command, set ruleSet) *command {
	apply := f.apply(helmfile, 0)
	apply.before = func() error { return f.deployWith(helmfile, set) }
	return apply
}

func (f *fleet) applyOneChange(helmfile *command, set ruleSet) *command {
	apply := f.apply(helmfile, 1)
	apply.checks = append(apply.checks, prints(1, editedValue))
	apply.before = func() error {
		if err := f.deployWith(helmfile, set); err != nil {
			return err
		}
		f.changes++
		return setting(fmt.Sprint(editedValue, "-", f.changes)).write(f.releases[0].chart.dir)
	}
	return apply
}

// deployWith deploys every release, and checks that the rules took effect.
func (f *fleet) deployWith(helmfile *command, set ruleSet) error {
	return f.state.ensure(helmfile, func() error {
		if _, err := helmfile.with("sync").output(f.bench); err != nil {
			return err
		}
		for _, r := range f.releases {
			manifest, err := r.storedManifest()
			if err != nil {
				return err
			}
			if err := verify(manifest, set.checks(r.chart.inventory)); err != nil {
				return fmt.Errorf("the manifest of %s: %w", r.name, err)
			}
		}
		return nil
	})
}

func (f *fleet) uninstall() error {
	if !f.state.tried {
		return nil
	}
	var failures []error
	for _, r := range f.releases {
		failures = append(failures, r.uninstall())
	}
	return errors.Join(failures...)
}
