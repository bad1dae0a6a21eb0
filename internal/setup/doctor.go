package setup

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/helm-stamp/helm-stamp/internal/config"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/plugin"
	"github.com/helm-stamp/helm-stamp/internal/helmfile"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// Doctor checks an installation.
type Doctor struct {
	Self, Version string
	Config        config.Request

	table    *tabwriter.Writer
	problems []string
}

// Examine returns a report of what it found, and the number of things to fix.
func (d *Doctor) Examine(ctx context.Context) (report []byte, problems int) {
	var text bytes.Buffer
	d.table = tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	d.row("helm-stamp", d.Version+" at "+d.Self)
	if err := d.checkHelm(ctx); err != nil {
		d.problem(err.Error())
	}
	hasStamps, err := d.checkRules()
	if err != nil {
		d.problem(err.Error())
	}
	d.checkHelmfiles(hasStamps)
	for _, problem := range d.problems {
		d.row("fix", problem)
	}
	if len(d.problems) == 0 {
		d.row("fix", "nothing")
	}
	_ = d.table.Flush() // into memory
	return text.Bytes(), len(d.problems)
}

func (d *Doctor) row(topic, text string) { _, _ = fmt.Fprintf(d.table, "%s\t%s\n", topic, text) }

func (d *Doctor) problem(text string) { d.problems = append(d.problems, text) }

func (d *Doctor) checkHelm(ctx context.Context) error {
	h, err := helm.Find(d.Config.Env, d.Self)
	if err != nil {
		return err
	}
	version, err := h.Version(ctx)
	if err != nil {
		return err
	}
	d.row("helm", version+" at "+h.Path)
	major, err := h.Major(ctx)
	if err != nil {
		return err
	}
	dirs, err := plugin.Dirs(ctx, h)
	if err != nil {
		return err
	}
	d.checkPlugins(dirs, func() bool { return major == 3 || helm3Reading(ctx, h, dirs...) != nil })
	if major != 3 && plugin.Find(dirs, plugin.Renderer) == nil {
		d.row("note", `only "helm --post-renderer `+plugin.Renderer+`" needs "helm-stamp setup"`)
	}
	return nil
}

func (d *Doctor) checkPlugins(dirs []string, helm3ReadsThem func() bool) {
	plugins := plugin.List(dirs)
	if len(plugins) == 0 {
		d.row("plugins", "none in "+dirs[0])
	}
	for _, p := range plugins {
		d.row("plugin", p.Name+" "+p.Version+" at "+p.Dir)
		_, err := os.Stat(p.Program())
		if p.Ours && err != nil {
			d.problem("plugin " + p.Name + ` leads to a helm-stamp that is gone; run "helm-stamp setup --remove", then set it up again`)
		}
		if p.NeedsHelm4() && helm3ReadsThem() {
			d.problem("plugin " + p.Name + " is for Helm 4, and disables all plugins of a Helm 3 on PATH; remove it, or give each Helm its own HELM_DATA_HOME")
		}
	}
	diff := plugin.Find(dirs, "diff")
	hasHelmDiff := diff != nil && !diff.Ours
	if d.Config.Env.Get("HELM_STAMP_DIFF") == "plugin" && !hasHelmDiff {
		d.problem("HELM_STAMP_DIFF=plugin needs helm-diff; install it, or unset the variable")
	}
}

func (d *Doctor) checkRules() (hasStamps bool, err error) {
	request := d.Config
	request.Release = "release"
	request.Namespace = func() string { return "namespace" }
	c, err := config.Load(request)
	if err != nil {
		return true, err
	}
	if len(c.Files) == 0 {
		d.row("rules", "no "+config.FileName+" found")
	} else {
		d.row("rules", fmt.Sprintf("%d in %s", len(c.Rules.Rules), strings.Join(c.Files, ", ")))
	}
	layers, rules := c.Layers, c.Rules
	if rules.CI {
		facts := postrender.Rules{VolatileAnnotations: postrender.CIAnnotations(request.Env.Lookup)}
		if len(facts.VolatileAnnotations) == 0 {
			d.row("note", "ci is on ("+c.CIOrigin+"), and adds nothing outside CI")
		}
		layers = slices.Insert(layers, 0, config.Layer{Origin: c.CIOrigin, Rules: facts})
		rules = facts.Override(rules)
	}
	d.listStamps("label", rules, layers, func(r postrender.Rules) map[string]string { return r.Labels })
	d.listStamps("annotation", rules, layers, func(r postrender.Rules) map[string]string { return r.Annotations })
	d.listStamps("volatile", rules, layers, func(r postrender.Rules) map[string]string { return r.VolatileAnnotations })
	_, err = c.Renderer()
	return len(c.Layers) > 0, err
}

// listStamps gives each stamp of one kind, and the strongest layer that sets it.
func (d *Doctor) listStamps(kind string, rules postrender.Rules, layers []config.Layer, of func(postrender.Rules) map[string]string) {
	origins := map[string]string{}
	for _, layer := range layers {
		for key := range of(layer.Rules) {
			origins[key] = layer.Origin
		}
	}
	stamps := of(rules)
	for _, key := range slices.Sorted(maps.Keys(stamps)) {
		d.row(kind, fmt.Sprintf("%s=%q from %s", key, stamps[key], origins[key]))
	}
}

// checkHelmfiles names those that would deploy with plain helm, if any is meant to be stamped.
func (d *Doctor) checkHelmfiles(hasStamps bool) {
	const variable = "HELMFILE_HELM_BINARY"
	helmOnPath, _ := exec.LookPath("helm")
	if helmfile.IsOurBinary(d.Config.Env.Get(variable)) || helm.SameFile(helmOnPath, d.Self) {
		d.row("helmfile", "every helmfile runs helm-stamp")
		return
	}
	stamped, missed := helmfile.Survey(".")
	for _, path := range missed {
		if hasStamps || len(stamped) > 0 || d.hasRules(path) {
			d.problem(path + " would run plain helm, with no stamps; set " + variable + "=helm-stamp, or give it its own helmBinary")
		}
	}
}

// hasRules reports whether there is a rules file in or above a helmfile's folder.
func (d *Doctor) hasRules(helmfilePath string) bool {
	dir, _ := filepath.Abs(filepath.Dir(helmfilePath))
	file, err := config.Search{Log: io.Discard}.From(dir)
	return file != "" || err != nil
}
