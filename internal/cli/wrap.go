package cli

import (
	"context"
	"errors"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/helmdiff"
)

// wrap runs a helm command, and stamps what it renders.
func (p *process) wrap(ctx context.Context, line args.Line) error {
	h, err := helm.Find(p.env, p.self)
	if err != nil {
		return err
	}
	if line.IsPlugin() {
		return p.runPlugin(ctx, h, line)
	}
	handover, err := helmdiff.Current(p.env)
	switch {
	case err != nil:
		return err
	case handover != nil && (helmdiff.ReadsRelease(line) || line.Renders()):
		return p.answerHelmDiff(ctx, h, line, handover)
	case !line.Renders() || line.IsChartifyPass():
		return p.passOn(ctx, h, p.withoutStampFlags(line))
	}

	r, err := p.openRelease(ctx, h, line, p.Err)
	if err != nil {
		return err
	}
	if r.isPlain() {
		return p.passOn(ctx, h, p.withoutStampFlags(line))
	}
	w := r.newWrapper(p.Streams)
	defer w.Close()
	if line.Command() != "template" {
		return w.Deploy(ctx, r.line)
	}
	output, err := w.Template(ctx, r.line)
	if err != nil {
		return err
	}
	return p.print(ctx, output)
}

// withoutStampFlags leaves a command line that has none exactly as it was typed.
func (p *process) withoutStampFlags(line args.Line) []string {
	if !line.Has(stampFlagNames...) {
		return p.words
	}
	return line.Without(stampFlagNames...).Words()
}

// runPlugin runs a Helm plugin. The stamp flags come back with its own call of helm.
func (p *process) runPlugin(ctx context.Context, h *helm.Helm, line args.Line) error {
	words := p.words
	if line.Has(stampFlagNames...) {
		words = line.AfterCommand(stampFlagNames...).Words()
	}
	host, err := h.PluginHost(ctx)
	if errors.Is(err, helm.ErrHidden) && p.hasNoStamps(ctx, h, line) {
		return p.passOn(ctx, h, words)
	}
	if err != nil {
		return err
	}
	return p.passOn(ctx, host, words)
}

func (p *process) hasNoStamps(ctx context.Context, h *helm.Helm, line args.Line) bool {
	r, err := p.openRelease(ctx, h, line, p.Err)
	return err == nil && r.isPlain()
}

func (p *process) passOn(ctx context.Context, h *helm.Helm, words []string) error {
	err := h.Become(ctx, words, p.Streams)
	if exit, ok := errors.AsType[helm.ExitError](err); ok {
		return passedExit{code: exit.Code}
	}
	return err
}
