package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// complete builds on Helm's own completion, which knows its releases, charts and shells.
func (p *process) complete(ctx context.Context) error {
	h, err := helm.Find(p.env, p.self)
	if err != nil {
		return err
	}
	request := args.Parse(p.words, nil)
	if request.Command() == "completion" {
		script, err := h.Capture(ctx, request, p.Streams)
		if err != nil {
			return err
		}
		rename := strings.NewReplacer("_helm", "_helm_stamp", "helm", "helm-stamp")
		return p.print(ctx, []byte(rename.Replace(string(script))))
	}

	last := len(p.words) - 1
	typed := p.words[1:max(1, last)]
	partial := p.words[last]
	line := args.Parse(typed, nil)
	var answer string
	for _, candidate := range p.candidates(line, strings.HasPrefix(partial, "-")) {
		if strings.HasPrefix(candidate, partial) {
			answer += candidate + "\n"
		}
	}
	fromHelm := []byte(":0\n") // let the shell offer files
	if !slices.Contains(ownCommands, line.Command()) {
		fromHelm, err = h.Output(ctx, request.Without(stampFlagNames...), nil)
		if err != nil {
			return err
		}
	}
	return p.print(ctx, append([]byte(answer), fromHelm...))
}

func (p *process) candidates(line args.Line, wantsFlag bool) []string {
	command := line.Command()
	if !wantsFlag {
		if line.Positional(1) != "" {
			return nil
		}
		return map[string][]string{"": ownCommands, "diff": slices.Sorted(maps.Keys(diffUsages)), "argocd": {"generate"}}[command]
	}
	var flags *pflag.FlagSet
	switch command {
	case "diff":
		flags = p.newDiffFlags(cmp.Or(line.Positional(1), "upgrade")).FlagSet
	case "list-images":
		flags = p.newListImagesFlags()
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
