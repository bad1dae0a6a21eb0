package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/argocd"
)

func (p *process) argocd(ctx context.Context) error {
	var stamps stampFlags
	flags := stamps.register(p.flagSet("argocd generate [STAMP FLAGS]"))
	rest, err := p.parse(flags)
	if err != nil {
		return err
	}
	if !slices.Equal(rest, []string{"generate"}) {
		return errors.New("the only argocd command is generate")
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	output, err := argocd.Generate(ctx, argocd.Request{Dir: dir, Self: p.self, Config: p.configRequest(&stamps)})
	if err != nil {
		return err
	}
	return p.print(ctx, output)
}
