package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"
)

// kustomizeScript is the usual way to make a post-renderer of kustomize.
const kustomizeScript = `#!/bin/sh
cd "$BENCH_KUSTOMIZATION" && cat >` + streamFile + ` && exec kustomize build .
`

func wrapperSuite(b *bench) error {
	charts, err := b.loadCharts()
	if err != nil {
		return err
	}
	kustomization, err := b.folder(files{"kustomization.yaml": kustomizeStamps, "run": kustomizeScript})
	if err != nil {
		return err
	}
	return b.eachHelm(func(h helm) error {
		h = h.with(stampEnv...).with("BENCH_KUSTOMIZATION=" + kustomization)
		version := prints(1, fmt.Sprintf("v%d.", h.Major))
		b.compare(h.title("pass-through"), h.command("helm-stamp", "version", "--short").expecting(version),
			peer{"helm", h.command("helm", "version", "--short").expecting(version), adds(5 * time.Millisecond)})

		viaStamp, err := h.postRenderer("stamp-renderer", b.stamp)
		if err != nil {
			return err
		}
		viaKustomize, err := h.postRenderer("kustomize-renderer", filepath.Join(kustomization, "run"))
		if err != nil {
			return err
		}
		b.eachChart(h, charts, func(c chart) error {
			if err := b.compareTemplate(h, c, viaStamp, viaKustomize); err != nil {
				return err
			}
			return b.compareHelmfileTemplate(h, c)
		})
		return nil
	})
}

func (b *bench) compareTemplate(h helm, c chart, viaStamp, viaKustomize string) error {
	template := func(program ...string) []string {
		return slices.Concat(program, []string{"template", "demo", c.dir, "--namespace=demo"})
	}
	plain, m, err := b.render(h.command(template("helm")...))
	if err != nil {
		return err
	}
	// Helm 3 hides hooks from a post-renderer, so not every object gets the stamps.
	postRendered := func(flag string) command {
		return h.command(append(template("helm"), flag)...).expecting(append(stamped(1), prints(m.objects, kindLine))...)
	}
	title := h.title(m.title(c.name))
	b.compare(title+", `helm-stamp template`", h.command(template("helm-stamp")...).expecting(stamped(m.objects)...),
		peer{"helm", plain, within(1.3)},
		peer{"helm with kustomize", postRendered(viaKustomize), m.pick(faster(0), faster(2))})
	b.compare(title+", `helm stamp template`", h.command(template("helm", "stamp")...).expecting(stamped(m.objects)...),
		peer{"helm", plain, within(0)})
	b.compare(title+", `--post-renderer`", postRendered(viaStamp), peer{"helm", plain, within(0)})
	return nil
}

func (b *bench) compareHelmfileTemplate(h helm, c chart) error {
	ours, err := b.helmfile("helm-stamp", "demo", c, 1)
	if err != nil {
		return err
	}
	theirs, err := b.helmfile("helm", "demo", c, 1)
	if err != nil {
		return err
	}
	plain, m, err := b.render(h.command("helmfile", theirs, "template"))
	if err != nil {
		return err
	}
	b.compare(h.title(m.title(c.name))+", `helmfile template`", h.command("helmfile", ours, "template").expecting(stamped(m.objects)...),
		peer{"helmfile with helm", plain, within(0)})
	return nil
}
