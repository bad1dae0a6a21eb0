package cli

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/argocd"
	"github.com/helm-stamp/helm-stamp/internal/config"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
)

func (p *process) argocd(ctx context.Context) error {
	var stamps stampFlags
	rest, err := p.parse(stamps.register(p.flagSet("argocd generate [STAMP FLAGS]")))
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
	app, err := argocd.Load(p.env, dir)
	if err != nil {
		return err
	}
	loader := app.Loader(p.env)
	request := p.configRequest(&stamps)
	request.Release = app.Args.ReleaseName()
	request.Namespace = func() string { return app.Args.Value("namespace") }
	request.Loader = &loader
	request.Root = app.Root
	c, err := config.Load(request)
	if err != nil {
		return err
	}
	c.Add(config.Layer{Origin: "parameters", Rules: app.Stamps})
	c.Rules.VolatileAnnotations, c.Rules.CI = nil, false // Argo CD would count them as drift
	renderer, err := c.Renderer()
	if err != nil {
		return err
	}
	h, err := helm.Find(p.env, p.self)
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	defer func() { _, _ = stderr.WriteTo(p.Err) }()
	template := func() ([]byte, error) {
		stderr.Reset()
		w := wrapper.New(wrapper.Options{Helm: h, Renderer: renderer, Streams: helm.Streams{In: strings.NewReader(app.Values), Err: &stderr}})
		defer w.Close()
		return w.Template(ctx, app.Args)
	}
	output, err := template()
	if err != nil && argocd.LacksDependencies(stderr.String()) {
		stderr.Reset()
		if err = app.BuildDependencies(ctx, h); err == nil {
			output, err = template()
		}
	}
	if err != nil {
		return err
	}
	return p.print(ctx, output)
}
