package argocd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/config"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// Request is one call of the plugin by Argo CD.
type Request struct {
	// Dir is the working folder, which holds the application's chart.
	Dir string
	// Self is the path of this program.
	Self string
	// Config has the plugin's flags, the environment and the log.
	Config config.Request
}

// Generate returns the application's stamped objects.
func Generate(ctx context.Context, request Request) ([]byte, error) {
	a, err := load(request.Config.Env, request.Dir)
	if err != nil {
		return nil, err
	}
	renderer, err := a.newRenderer(request.Config)
	if err != nil {
		return nil, err
	}
	h, err := helm.Find(request.Config.Env, request.Self)
	if err != nil {
		return nil, err
	}

	// Like Argo CD's own Helm source, this builds dependencies only when Helm misses them.
	var stderr bytes.Buffer
	output, err := a.render(ctx, h, renderer, &stderr)
	if err == nil || !lacksDependencies(stderr.String()) {
		_, _ = stderr.WriteTo(request.Config.Log)
		return output, err
	}
	if err := a.buildDependencies(ctx, h); err != nil {
		return nil, err
	}
	return a.render(ctx, h, renderer, request.Config.Log)
}

func (a *app) render(ctx context.Context, h *helm.Helm, renderer *postrender.Renderer, stderr io.Writer) ([]byte, error) {
	if !a.skipSchemaValidation {
		if err := a.checkSchemas(); err != nil {
			return nil, err
		}
	}
	w := wrapper.New(wrapper.Options{
		Helm:     h,
		Renderer: renderer,
		Streams:  helm.Streams{In: strings.NewReader(a.values), Err: stderr},
	})
	defer w.Close()
	return w.Template(ctx, a.template)
}

// newRenderer reads rules that see only the build variables and the repository's files.
func (a *app) newRenderer(request config.Request) (*postrender.Renderer, error) {
	request.Release = a.template.ReleaseName()
	request.Namespace = func() string { return a.template.Value("namespace") }
	request.Root = a.root
	request.Loader = &postrender.Loader{
		NoVolatile: true,
		ReadFile:   a.readFile,
		LookupEnv: func(name string) (string, bool) {
			if !isBuildVariable(name) {
				return "", false
			}
			return request.Env.Lookup(name)
		},
	}
	c, err := config.Load(request)
	if err != nil {
		return nil, err
	}
	if a.isPartial() && len(c.Files) == 0 && !asksForNoRules(request) {
		return nil, fmt.Errorf("found no %[1]s, but Argo CD sent only the folder %[2]s, so one further up would be missed; "+
			"add its folder to manifest-generate-paths, or put an empty %[1]s beside the chart if there are no rules", config.FileName, a.prefix)
	}
	c.Add(config.Layer{Origin: "parameters", Rules: postrender.Rules{Labels: a.labels, Annotations: a.annotations}})
	// Argo CD would count volatile stamps as drift.
	c.Rules.VolatileAnnotations = nil
	c.Rules.CI = false
	return c.Renderer()
}

func asksForNoRules(request config.Request) bool {
	return slices.Contains(request.Flags.Rules, "none") || request.Env.Get("HELM_STAMP_RULES") == "none"
}
