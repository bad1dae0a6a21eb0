package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/internal/config"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
)

// stampFlags are the flags that every command that stamps takes.
type stampFlags struct {
	values config.Flags
	ci     bool
	set    *pflag.FlagSet
}

var stampFlagNames = []string{"add-label", "add-annotation", "add-volatile-annotation", "ci", "rules", "var", "explain"}

func (f *stampFlags) register(flags *pflag.FlagSet) *pflag.FlagSet {
	flags.StringArrayVar(&f.values.Labels, "add-label", nil, "label every object with `K=V`")
	flags.StringArrayVar(&f.values.Annotations, "add-annotation", nil, "annotate every object with `K=V`")
	flags.StringArrayVar(&f.values.Volatile, "add-volatile-annotation", nil, "annotate every object with `K=V`, which diffs ignore")
	flags.BoolVar(&f.ci, "ci", false, "add the CI run's repository, commit, ref and URL, as volatile")
	flags.StringArrayVar(&f.values.Rules, "rules", nil, "a rules `FILE`; several stack in order (default: the nearest "+config.FileName+")")
	flags.StringArrayVar(&f.values.Vars, "var", nil, "give the rules the variable `NAME=VALUE`")
	flags.BoolVar(&f.values.Explain, "explain", false, "print to stderr which rule changed which field")
	f.set = flags
	return flags
}

// configRequest asks for the configuration that the parsed flags and the environment give.
func (p *process) configRequest(stamps *stampFlags) config.Request {
	flags := stamps.values
	if stamps.set.Changed("ci") {
		flags.CI = &stamps.ci
	}
	return config.Request{Flags: flags, Env: p.env, Log: p.Err}
}

// takeStampFlags parses our flags in a helm command line, and returns that without them.
func (p *process) takeStampFlags(line args.Line) (*stampFlags, args.Line, error) {
	line, words := wrapper.WithoutOwnRenderer(line, p.self)
	stamps := new(stampFlags)
	flags := stamps.register(p.flagSet("HELM-COMMAND"))
	addHelmFlags(flags, "namespace") // helm's own command line gives both
	flags.String("release", "", "")
	if err := flags.Parse(append(words, line.Only(stampFlagNames...).Words()...)); err != nil {
		return nil, nil, err
	}
	if flags.NArg() > 0 {
		return nil, nil, fmt.Errorf("unexpected post-renderer argument %q", flags.Arg(0))
	}
	return stamps, line.Without(stampFlagNames...), nil
}
