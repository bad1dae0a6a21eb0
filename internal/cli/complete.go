package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/internal/helm"
)

var ownCommands = []string{"render", "diff", "set", "argocd", "setup", "doctor"}

// complete builds on Helm's own completion, which knows its releases, charts and shells.
func (p *process) complete(ctx context.Context) error {
	h, err := helm.Find(p.env, p.self)
	if err != nil {
		return err
	}
	args := helm.ParseArgs(p.words, nil)
	if args.Positional(0) == "completion" {
		script, err := h.Capture(ctx, args, p.Streams)
		if err != nil {
			return err
		}
		return p.print(ctx, []byte(strings.NewReplacer("_helm", "_helm_stamp", "helm", "helm-stamp").Replace(string(script))))
	}

	typed, partial := p.words[1:max(1, len(p.words)-1)], p.words[len(p.words)-1]
	line := helm.ParseArgs(typed, nil)
	var answer string
	for _, candidate := range p.candidates(line, strings.HasPrefix(partial, "-")) {
		if strings.HasPrefix(candidate, partial) {
			answer += candidate + "\n"
		}
	}
	fromHelm := []byte(":0\n") // let the shell offer files
	if !slices.Contains(ownCommands, line.Positional(0)) {
		if fromHelm, err = h.Output(ctx, args.Without(stampFlagNames...), nil); err != nil {
			return err
		}
	}
	return p.print(ctx, append([]byte(answer), fromHelm...))
}

func (p *process) candidates(line helm.Args, wantsFlag bool) []string {
	command := line.Positional(0)
	if !wantsFlag {
		if line.Positional(1) != "" {
			return nil
		}
		return map[string][]string{"": ownCommands, "diff": {"upgrade"}, "argocd": {"generate"}}[command]
	}
	var flags *pflag.FlagSet
	switch command {
	case "diff":
		flags = p.newDiffFlags().FlagSet
	case "set":
		flags = p.newSetFlags()
	case "setup":
		flags = p.newSetupFlags()
	case "", "render", "argocd", "doctor", "install", "upgrade", "template":
		flags = new(stampFlags).register(p.flagSet(""))
	default:
		return nil
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return names
}
