package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// helm is one Helm in a home of its own, with helm-stamp on PATH and as a plugin.
type helm struct {
	testenv.Helm
	env     []string
	plugins string
}

// eachHelm visits the chosen Helms.
func (b *bench) eachHelm(visit func(helm) error) error {
	found, err := testenv.FindHelms()
	if err != nil {
		return err
	}
	for _, binary := range found {
		if b.helm != 0 && b.helm != binary.Major {
			continue
		}
		h, err := b.setUpHelm(binary)
		if err != nil {
			return err
		}
		if err := visit(h); err != nil {
			return fmt.Errorf("%s: %w", h, err)
		}
	}
	return nil
}

// eachChart goes on past a chart that fails, as one that was given well may.
func (b *bench) eachChart(h helm, charts []chart, visit func(chart) error) {
	for _, c := range charts {
		if err := visit(c); err != nil && b.ctx.Err() == nil {
			b.report.failure(h.title(c.name), err)
		}
	}
}

func (b *bench) setUpHelm(binary testenv.Helm) (helm, error) {
	root, err := testenv.Root()
	if err != nil {
		return helm{}, err
	}
	home, err := b.folder(nil)
	if err != nil {
		return helm{}, err
	}
	h := helm{binary, testenv.Environ(home, binary), testenv.PluginsDir(home)}
	plugin := filepath.Join(h.plugins, "helm-stamp")
	return h, errors.Join(
		os.Mkdir(plugin, 0o755),
		os.Symlink(filepath.Join(root, "plugin.yaml"), filepath.Join(plugin, "plugin.yaml")),
		os.Symlink(filepath.Dir(b.stamp), filepath.Join(plugin, "bin")),
	)
}

const rendererFormat = `apiVersion: v1
type: postrenderer/v1
name: %s
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: $HELM_PLUGIN_DIR/run
`

// postRenderer returns the flag that makes this Helm run the program.
func (h helm) postRenderer(name, program string) (string, error) {
	if h.Major == 3 {
		return "--post-renderer=" + program, nil
	}
	dir := filepath.Join(h.plugins, name)
	if err := (files{"plugin.yaml": fmt.Sprintf(rendererFormat, name)}).write(dir); err != nil {
		return "", err
	}
	return "--post-renderer=" + name, os.Symlink(program, filepath.Join(dir, "run"))
}

// command runs in this Helm's home.
func (h helm) command(args ...string) command { return command{args: args, env: h.env} }

// with returns the Helm with more variables.
func (h helm) with(env ...string) helm {
	h.env = slices.Concat(h.env, env)
	return h
}

func (h helm) title(name string) string { return fmt.Sprintf("Helm %d, %s", h.Major, name) }

// render runs a plain `helm template`, and returns it with a check that it renders as much again.
func (b *bench) render(c command) (command, manifests, error) {
	_, out, err := c.expecting(prints(1, kindLine)).output(b)
	m := describe(out)
	return c.expecting(prints(m.objects, kindLine)), m, err
}

const helmfileRelease = "  - {name: demo-%d, namespace: %s, chart: %q}\n"

// helmfile writes a helmfile.yaml with n releases of the chart and returns its flag.
func (b *bench) helmfile(helmBinary, namespace string, c chart, n int) (string, error) {
	releases := repeat(n, func(i int) string { return fmt.Sprintf(helmfileRelease, i, namespace, c.dir) })
	dir, err := b.folder(files{
		"helmfile.yaml": "helmBinary: " + helmBinary + "\nhelmDefaults: {skipDeps: true}\nreleases:\n" + releases,
	})
	return "--file=" + filepath.Join(dir, "helmfile.yaml"), err
}
