package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/helmdiff"
	"github.com/helm-stamp/helm-stamp/internal/relayout"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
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
	handover, err := d.newHandover(ctx, h)
	if err != nil {
		return err
	}
	line := args.Parse(d.words, takesValue(d.flags.FlagSet)).Without(notForHelmDiff...)
	if handover.Live {
		line = line.WithOn("three-way-merge")
	}
	result, err := handover.Run(ctx, helmdiff.Call{Helm: h, Reason: reason, Line: line, Color: d.flags.format.Color, Streams: d.Streams})
	if err != nil {
		return err
	}
	showsFindings := d.flags.format.ShowsFindings() || d.flags.format.Output == "dyff"
	var report []byte
	for _, finding := range result.Findings {
		if showsFindings {
			report = fmt.Appendln(report, finding)
		} else {
			d.note("%s", finding)
		}
	}
	return d.finish(ctx, append(report, result.Report...), result.Changed)
}

// newHandover checks the rules before helm-diff starts.
func (d *diffCommand) newHandover(ctx context.Context, h *helm.Helm) (helmdiff.Handover, error) {
	handover := helmdiff.Handover{Words: d.words}
	if d.flags.subcommand == "upgrade" { // its render will write the report
		upgrade, err := d.newUpgrade(ctx, h, d.flags.deploy(d.operands[0], d.operands[1]))
		if err != nil {
			return handover, err
		}
		handover.Live = upgrade.Live && !d.flags.isOffline()
	} else if err := d.recordBuiltIn(ctx, h); err != nil {
		return handover, err
	}
	o := d.flags.options
	handover.Options = relayout.Options{Namespace: o.Namespace, Release: o.Release, Stamped: o.Stamped, Ignore: o.Ignore, Mask: o.Mask}
	return handover, nil
}

// recordBuiltIn loads the settings, and runs the built-in diff if HELM_STAMP_REPORT wants it.
func (d *diffCommand) recordBuiltIn(ctx context.Context, h *helm.Helm) error {
	if d.reporter.File != "" {
		return d.reporter.Record(d.run(ctx))
	}
	release := cmp.Or(valueOf(d.flags.FlagSet, "release"), revisionNamed(d.operands[0]).Release)
	return d.loadSettings(release, wrapper.ClusterSettings(ctx, h, d.flags.common()).Namespace())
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
