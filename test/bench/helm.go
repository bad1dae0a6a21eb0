package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// releaseName is the name of the release in every case that has just one.
const releaseName = "demo"

// helm is one Helm in a home of its own. It has helm-stamp on PATH and as a
// plugin, the post-renderers below, and helm-diff if that is installed.
type helm struct {
	major       int
	env         []string
	hasHelmDiff bool
	// These are values for --post-renderer. kustomizeRenderer takes a kustomizeFolder as its argument.
	catRenderer, stampRenderer, kustomizeRenderer string
}

// kustomizeScript is the usual way to make a post-renderer of kustomize.
const kustomizeScript = `#!/bin/sh
cd "$1" && cat >` + streamFile + ` && exec kustomize build .
`

// setUpHelms returns the chosen Helms.
func (b *bench) setUpHelms() ([]helm, error) {
	binaries, err := testenv.FindHelms()
	if err != nil {
		return nil, err
	}
	var helms []helm
	for _, binary := range binaries {
		if b.helm != 0 && b.helm != binary.Major {
			continue
		}
		h, err := b.setUpHelm(binary)
		if err != nil {
			return nil, err
		}
		helms = append(helms, h)
	}
	return helms, nil
}

func (b *bench) setUpHelm(binary testenv.Helm) (helm, error) {
	home, err := b.folder(nil)
	if err != nil {
		return helm{}, err
	}
	h := helm{major: binary.Major, env: testenv.Environ(home, binary)}
	if err := b.writeNoClusterConfig(home); err != nil {
		return helm{}, err
	}

	plugins := testenv.PluginsDir(home)
	if err := b.installStampPlugin(plugins); err != nil {
		return helm{}, err
	}
	h.hasHelmDiff, err = installHelmDiff(plugins)
	if err != nil {
		return helm{}, err
	}
	err = b.installRenderers(&h, plugins)
	return h, err
}

func (b *bench) installStampPlugin(plugins string) error {
	root, err := testenv.Root()
	if err != nil {
		return err
	}
	dir := filepath.Join(plugins, "helm-stamp")
	return errors.Join(
		os.Mkdir(dir, 0o755),
		os.Symlink(filepath.Join(root, "plugin.yaml"), filepath.Join(dir, "plugin.yaml")),
		os.Symlink(filepath.Dir(b.stamp), filepath.Join(dir, "bin")),
	)
}

func installHelmDiff(plugins string) (installed bool, err error) {
	source, err := testenv.FindHelmDiff()
	if err != nil || source == "" {
		return false, err
	}
	return true, os.Symlink(source, filepath.Join(plugins, "helm-diff"))
}

func (b *bench) installRenderers(h *helm, plugins string) error {
	cat, err := testenv.FindTool("cat")
	if err != nil {
		return err
	}
	kustomize, err := b.file("kustomize-renderer", kustomizeScript)
	if err != nil {
		return err
	}
	if h.major == 3 {
		h.catRenderer = cat
		h.stampRenderer = b.stamp
		h.kustomizeRenderer = kustomize
		return nil
	}

	// Helm 4 takes a plugin's name where Helm 3 takes a program.
	h.catRenderer = "cat-renderer"
	h.stampRenderer = "stamp-renderer"
	h.kustomizeRenderer = "kustomize-renderer"
	return errors.Join(
		rendererPlugin(h.catRenderer, cat).write(plugins),
		rendererPlugin(h.stampRenderer, b.stamp).write(plugins),
		rendererPlugin(h.kustomizeRenderer, kustomize).write(plugins),
	)
}

const rendererPluginFormat = `apiVersion: v1
type: postrenderer/v1
name: %s
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: %q
`

func rendererPlugin(name, program string) files {
	return files{name + "/plugin.yaml": fmt.Sprintf(rendererPluginFormat, name, program)}
}

// command runs in this Helm's home.
func (h helm) command(args ...string) *command { return &command{args: args, env: h.env} }

// withEnv returns the Helm with more variables.
func (h helm) withEnv(env ...string) helm {
	h.env = slices.Concat(h.env, env)
	return h
}

// withRules returns the Helm with helm-stamp set to follow the rules.
func (b *bench) withRules(h helm, set ruleSet) (helm, error) {
	variable, err := b.rulesVariable(set.rules)
	return h.withEnv(variable), err
}

// kustomizeFlags make Helm post-render the chart with kustomize.
func (b *bench) kustomizeFlags(h helm, set ruleSet, c chart) ([]string, error) {
	dir, err := b.kustomizeFolder(set.kustomization(c.inventory), "")
	return []string{"--post-renderer=" + h.kustomizeRenderer, "--post-renderer-args=" + dir}, err
}

// ifHelmDiff returns the job if helm-diff is installed, and else nil, so that helm-stamp is timed alone.
func (h helm) ifHelmDiff(j job) job {
	if !h.hasHelmDiff {
		return nil
	}
	return j
}

// eachHelm visits the chosen Helms, Helm 3 first.
func (b *bench) eachHelm(visit func(helm) error) error {
	helms, err := b.loadHelms()
	if err != nil {
		return err
	}
	var failures []error
	for _, h := range helms {
		if err := visit(h); err != nil {
			failures = append(failures, fmt.Errorf("on Helm %d: %w", h.major, err))
		}
	}
	return errors.Join(failures...)
}

// inColumn places the comparisons in one column, as figures for this Helm.
func (h helm) inColumn(column string, comparisons ...comparison) []comparison {
	for i := range comparisons {
		comparisons[i].helm = h.major
	}
	return inColumn(column, comparisons...)
}
