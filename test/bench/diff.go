package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// differ compares diffs on one Helm.
type differ struct {
	*bench
	helm helm
	// hasPlugin says whether there is a helm-diff to compare with.
	hasPlugin bool
	// viaStamp is the flag that gives helm-diff our stamps.
	viaStamp string
}

func diffSuite(b *bench) error {
	plugin, err := testenv.FindHelmDiff()
	if err != nil {
		return err
	}
	cluster, err := testenv.StartCluster()
	if err != nil {
		return err
	}
	charts, err := b.loadCharts()
	if err != nil {
		return err
	}
	return b.eachHelm(func(h helm) (err error) {
		d := differ{bench: b, helm: h.with(cluster.Env()), hasPlugin: plugin != ""}
		if d.viaStamp, err = h.postRenderer("stamp-renderer", b.stamp); err != nil {
			return err
		}
		if d.hasPlugin {
			if err := os.Symlink(plugin, filepath.Join(h.plugins, "helm-diff")); err != nil {
				return err
			}
		}
		b.eachChart(h, charts, d.chart)
		if err := d.longDocument(); err != nil {
			return err
		}
		return d.manyReleases(20)
	})
}

// versus is compare, with helm-diff as the peer if there is one.
func (d differ) versus(title string, ours, theirs command, t target) {
	if !d.hasPlugin {
		d.compare(d.helm.title(title), ours)
		return
	}
	d.compare(d.helm.title(title), ours, peer{"helm-diff", theirs, t})
}

const editedValue = "bench-edited-value"

// chart adds a ConfigMap to the chart, so that any chart has a value to change.
func (d differ) chart(source chart) error {
	// The same on both Helms, or the second could not adopt what the first has kept.
	namespace := "chart-" + filepath.Base(source.dir)
	before, after, err := d.versions(source, func(value string) string { return "  setting: " + value + "\n" })
	if err != nil {
		return err
	}
	_, m, err := d.render(d.helm.command("helm", "template", "demo", before.dir))
	if err != nil {
		return err
	}
	title, unchanged := m.title(source.name), m.pick(faster(4), faster(2))

	plain := release{d.helm, namespace}
	if _, err := plain.deploy("helm", before).run(d.bench); err != nil {
		return err
	}
	d.versus(title+", unchanged", plain.unchanged("helm-stamp", before), plain.unchanged("helm", before), unchanged)
	d.versus(title+", changed", plain.changed("helm-stamp", after, 1), plain.changed("helm", after, 1), m.pick(faster(1.5), faster(1)))

	stamps := release{d.helm.with(stampEnv...), namespace}
	if _, err := stamps.deploy("helm-stamp", before).run(d.bench); err != nil {
		return err
	}
	if _, err := plain.command("helm", "get", "manifest", "demo").expecting(stamped(1)...).run(d.bench); err != nil {
		return err
	}
	d.versus(title+", unchanged, stamped", stamps.unchanged("helm-stamp", before), stamps.unchanged("helm", before, d.viaStamp), unchanged)

	_, err = plain.command("helm", "uninstall", "demo", "--no-hooks").run(d.bench)
	return err
}

// versions returns the chart with one more ConfigMap, before and after an edit.
func (d differ) versions(source chart, entries func(value string) string) (before, after chart, err error) {
	const template = "templates/bench.yaml"
	if before, err = d.copyChart(source, files{template: configMap("bench", entries("original"))}); err != nil {
		return before, after, err
	}
	after, err = d.copyChart(source, files{template: configMap("bench", entries(editedValue))})
	return before, after, err
}

func (d differ) longDocument() error {
	empty, err := d.generateChart("long", 0, 0)
	if err != nil {
		return err
	}
	middle := repeat(40_000, func(i int) string { return fmt.Sprintf("    line %d\n", i) })
	before, after, err := d.versions(empty, func(value string) string {
		return "  text: |\n    " + value + "\n" + middle + "    " + value + "\n"
	})
	if err != nil {
		return err
	}
	r := release{d.helm, "long-" + d.helm.String()}
	if _, err := r.deploy("helm", before).run(d.bench); err != nil {
		return err
	}
	d.versus("40,000 lines, edited at both ends", r.changed("helm-stamp", after, 2), r.changed("helm", after, 2), faster(10))
	return nil
}

func (d differ) manyReleases(n int) error {
	c, err := d.generateChart("small", 1, 0)
	if err != nil {
		return err
	}
	namespace := "many-" + d.helm.String()
	ours, err := d.helmfile("helm-stamp", namespace, c, n)
	if err != nil {
		return err
	}
	theirs, err := d.helmfile("helm", namespace, c, n)
	if err != nil {
		return err
	}
	if _, err := d.helm.command("helmfile", theirs, "sync", "--concurrency=8").run(d.bench); err != nil {
		return err
	}
	diff := func(file string) command {
		return d.helm.command("helmfile", file, "diff", "--concurrency=8", "--detailed-exitcode").expecting(prints(n, "Comparing release="))
	}
	d.versus(fmt.Sprintf("`helmfile diff`, %d unchanged releases", n), diff(ours), diff(theirs), faster(0))
	return nil
}

// release makes the commands for the release "demo" in a namespace.
// Their program is helm or helm-stamp.
type release struct {
	helm      helm
	namespace string
}

func (r release) command(args ...string) command {
	return r.helm.command(slices.Concat(args, []string{"--namespace=" + r.namespace})...)
}

// deploy skips hooks, because nothing in the cluster would ever finish a Job.
func (r release) deploy(program string, c chart) command {
	return r.command(program, "upgrade", "--install", "demo", c.dir, "--create-namespace", "--no-hooks")
}

func (r release) diff(program string, c chart, flags ...string) command {
	return r.command(slices.Concat([]string{program, "diff", "upgrade", "demo", c.dir, "--reset-values", "--detailed-exitcode"}, flags)...)
}

func (r release) unchanged(program string, c chart, flags ...string) command {
	return r.diff(program, c, flags...).expecting(printsNothing)
}

func (r release) changed(program string, c chart, edits int) command {
	diff := r.diff(program, c).expecting(prints(edits, editedValue))
	diff.exit = 2
	return diff
}
