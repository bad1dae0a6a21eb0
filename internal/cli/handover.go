package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/helmdiff"
)

// notForHelmDiff are the flags of a diff that helm-diff does not know, or gets in another way.
var notForHelmDiff = slices.Concat(stampFlagNames, []string{
	"color", "no-color", "strict", "force", "force-replace", "force-conflicts", "skip-crds",
})

// handOver runs the installed helm-diff.
func (d *diffCommand) handOver(ctx context.Context, reason string) error {
	if d.flags.subcommand == "files" {
		return errors.New("--output dyff comes from helm-diff, which cannot compare files; --output structured and markdown also list changes by path")
	}
	h, err := helm.Find(d.env, d.self)
	if err != nil {
		return err
	}
	line := args.Parse(d.words, takesValue(d.flags.FlagSet)).Without(notForHelmDiff...)
	switch {
	case d.flags.subcommand == "upgrade":
		upgrade, err := d.newUpgrade(ctx, h, d.flags.deploy(d.operands[0], d.operands[1]))
		if err != nil {
			return err
		}
		if upgrade.Live {
			line = line.WithOn("three-way-merge")
		}
	case d.reporter.File != "": // an upgrade's render writes the report itself
		if err := d.reporter.Record(d.run(ctx)); err != nil {
			return err
		}
	}
	handover := helmdiff.Handover{Words: d.words, Stamped: d.flags.options.Stamped}
	result, err := handover.Run(ctx, helmdiff.Call{Helm: h, Reason: reason, Line: line, Color: d.flags.format.Color, Streams: d.Streams})
	if err != nil {
		return err
	}
	if len(result.Findings) > 0 && (d.flags.format.ShowsFindings() || d.flags.format.Output == "dyff") {
		findings := []byte(strings.Join(result.Findings, "\n") + "\n")
		return d.finish(ctx, append(findings, result.Report...), result.Changed)
	}
	for _, finding := range result.Findings {
		d.note("%s", finding)
	}
	return d.finish(ctx, result.Report, result.Changed)
}

// answerHelmDiff answers a call of helm that helm-diff makes during a handover.
func (p *process) answerHelmDiff(ctx context.Context, h *helm.Helm, line args.Line, handover *helmdiff.Handover) error {
	var stream []byte
	var err error
	if helmdiff.ReadsRelease(line) {
		stream, err = handover.Release(ctx, h, line, p.Streams)
	} else {
		stream, err = p.renderForHelmDiff(ctx, h, line, handover)
	}
	if err != nil {
		return err
	}
	return p.print(ctx, stream)
}

func (p *process) renderForHelmDiff(ctx context.Context, h *helm.Helm, template args.Line, handover *helmdiff.Handover) ([]byte, error) {
	asked := *p
	asked.words = handover.Words
	d, err := asked.parseDiff()
	if err != nil {
		return nil, err
	}
	upgrade, err := d.newUpgrade(ctx, h, helmdiff.DeployOf(template, d.flags.deploy(d.operands[0], d.operands[1])))
	if err != nil {
		return nil, err
	}
	defer upgrade.Wrapper.Close()
	if d.flags.subcommand != "upgrade" {
		d.reporter.File = ""
	}
	return handover.Template(ctx, upgrade, d.reporter)
}
