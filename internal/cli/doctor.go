package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// checkup is the doctor's report.
type checkup struct {
	table    *tabwriter.Writer
	problems []string
}

func (c *checkup) row(topic, format string, args ...any) {
	_, _ = fmt.Fprintf(c.table, topic+"\t"+format+"\n", args...)
}

func (c *checkup) problem(format string, args ...any) {
	c.problems = append(c.problems, fmt.Sprintf(format, args...))
}

func (p *process) doctor(ctx context.Context) error {
	var stamps stampFlags
	if _, err := p.parse(stamps.register(p.flagSet("doctor [STAMP FLAGS]"))); err != nil {
		return err
	}
	var report bytes.Buffer
	c := &checkup{table: tabwriter.NewWriter(&report, 0, 0, 2, ' ', 0)}
	c.row("helm-stamp", "%s at %s", p.version, p.self)
	if err := p.checkHelm(ctx, c); err != nil {
		c.problem("%v", err)
	}
	if err := p.checkRules(c, &stamps); err != nil {
		c.problem("%v", err)
	}
	for _, problem := range c.problems {
		c.row("fix", "%s", problem)
	}
	if len(c.problems) == 0 {
		c.row("fix", "nothing")
	}
	if err := cmp.Or(c.table.Flush(), p.print(ctx, report.Bytes())); err != nil || len(c.problems) == 0 {
		return err
	}
	return fmt.Errorf("%d to fix", len(c.problems))
}

func (p *process) checkHelm(ctx context.Context, c *checkup) error {
	h, dirs, err := p.helmAndPluginDirs(ctx)
	if err != nil {
		return err
	}
	version, err := h.Version(ctx)
	if err != nil {
		return err
	}
	c.row("helm", "%s at %s", version, h.Path)
	major, err := h.Major(ctx)
	if err != nil {
		return err
	}
	plugins := helm.Plugins(dirs)
	if len(plugins) == 0 {
		c.row("plugins", "none in %s", dirs[0])
	}
	for _, plugin := range plugins {
		c.row("plugin", "%s %s at %s", plugin.Name, plugin.Version, plugin.Dir)
		if _, err := os.Stat(plugin.Program()); plugin.Ours && err != nil {
			c.problem(`plugin %s leads to a helm-stamp that is gone; run "helm-stamp setup --remove", then set it up again`, plugin.Name)
		}
		if plugin.NeedsHelm4() && (major < 4 || slices.ContainsFunc(dirs, func(dir string) bool { return helm3Reading(ctx, h, dir) != nil })) {
			c.problem("plugin %s is for Helm 4, and disables all plugins of a Helm 3 on PATH; remove it, or give each Helm its own HELM_DATA_HOME", plugin.Name)
		}
	}
	if major >= 4 && helm.FindPlugin(dirs, helm.RendererPlugin) == nil {
		c.row("note", `only "helm --post-renderer %s" needs "helm-stamp setup"`, helm.RendererPlugin)
	}
	if diff := helm.FindPlugin(dirs, "diff"); p.env.Get("HELM_STAMP_DIFF") == "plugin" && (diff == nil || diff.Ours) {
		c.problem("HELM_STAMP_DIFF=plugin needs helm-diff; install it, or unset the variable")
	}
	return nil
}

func (p *process) checkRules(c *checkup, stamps *stampFlags) error {
	config, err := p.loadConfig(stamps)
	if err != nil {
		return err
	}
	if config.file == "" {
		c.row("rules", "no %s found", rulesFile)
	} else {
		c.row("rules", "%d in %s", len(config.rules.Rules), config.file)
	}
	layers, rules := config.layers, config.rules
	if rules.CI {
		facts := postrender.Rules{VolatileAnnotations: postrender.CIAnnotations(p.env.Lookup)}
		if len(facts.VolatileAnnotations) == 0 {
			c.row("note", "ci is on (%s), and adds nothing outside CI", config.ciOrigin)
		}
		layers, rules = slices.Insert(layers, 0, layer{config.ciOrigin, facts}), facts.Override(rules)
	}
	for _, kind := range []struct {
		name string
		of   func(postrender.Rules) map[string]string
	}{
		{"label", func(r postrender.Rules) map[string]string { return r.Labels }},
		{"annotation", func(r postrender.Rules) map[string]string { return r.Annotations }},
		{"volatile", func(r postrender.Rules) map[string]string { return r.VolatileAnnotations }},
	} {
		origins := map[string]string{}
		for _, l := range layers {
			for key := range kind.of(l.Rules) {
				origins[key] = l.origin
			}
		}
		for _, key := range slices.Sorted(maps.Keys(kind.of(rules))) {
			c.row(kind.name, "%s=%q from %s", key, kind.of(rules)[key], origins[key])
		}
	}
	_, err = p.newRenderer(config, postrender.Options{Release: "any"})
	return err
}
