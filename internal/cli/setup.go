package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/plugin"
	"github.com/helm-stamp/helm-stamp/internal/setup"
)

func (p *process) newSetupFlags() *pflag.FlagSet {
	flags := p.flagSet("setup [FLAGS]\n\nRegisters the post-renderer plugin " + plugin.Renderer + ", which Helm 4 needs for --post-renderer.")
	flags.Bool("diff", false, `register a plugin named "diff" instead, where helm-diff is not installed`)
	flags.Bool("remove", false, "take both away; with --diff, only that one")
	return flags
}

func (p *process) setup(ctx context.Context) error {
	flags := p.newSetupFlags()
	rest, err := p.parse(flags)
	if err != nil {
		return err
	}
	if len(rest) > 0 {
		return fmt.Errorf("setup takes no argument, but got %q", rest[0])
	}
	h, err := helm.Find(p.env, p.self)
	if err != nil {
		return err
	}
	report, err := setup.Run(ctx, h, setup.Request{Diff: isOn(flags, "diff"), Remove: isOn(flags, "remove")})
	if err != nil {
		return err
	}
	return p.print(ctx, []byte(report))
}

func (p *process) doctor(ctx context.Context) error {
	var stamps stampFlags
	if _, err := p.parse(stamps.register(p.flagSet("doctor [STAMP FLAGS]\n\nSays which helm, plugins, rules and helmfiles were found, and what to fix."))); err != nil {
		return err
	}
	doctor := setup.Doctor{Self: p.self, Version: p.version, Config: p.configRequest(&stamps)}
	report, problems := doctor.Examine(ctx)
	if err := p.print(ctx, report); err != nil {
		return err
	}
	if problems > 0 {
		return fmt.Errorf("%d to fix", problems)
	}
	return nil
}
