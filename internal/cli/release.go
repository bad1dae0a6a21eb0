package cli

import (
	"context"
	"io"
	"sync"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/config"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// release is a helm command line with all that is needed to stamp it.
type release struct {
	helm *helm.Helm
	// line has none of our flags.
	line     args.Line
	config   *config.Config
	renderer *postrender.Renderer
	// settings and namespace cost a little, and are not needed for plain helm.
	settings  func() cluster.Settings
	namespace func() string
}

// openRelease loads the rules for line, which may have stamp flags. Warnings go to log.
func (p *process) openRelease(ctx context.Context, h *helm.Helm, line args.Line, log io.Writer) (*release, error) {
	stamps, line, err := p.takeStampFlags(line)
	if err != nil {
		return nil, err
	}
	r := &release{helm: h, line: line}
	r.settings = sync.OnceValue(func() cluster.Settings { return wrapper.ClusterSettings(ctx, h, line) })
	r.namespace = sync.OnceValue(func() string {
		if stated := line.Value("namespace"); stated != "" {
			return stated
		}
		return r.settings().Namespace()
	})

	request := p.configRequest(stamps)
	request.Log = log
	request.Release = line.ReleaseName()
	request.Namespace = r.namespace
	r.config, err = config.Load(request)
	if err != nil {
		return nil, err
	}
	r.renderer, err = r.config.Renderer()
	return r, err
}

func (r *release) upgradesCRDs() bool { return r.config.Rules.CRDs == postrender.CRDsUpgrade }

// isPlain reports whether helm alone does all that is asked.
func (r *release) isPlain() bool {
	deploysCRDs := r.upgradesCRDs() && r.line.Command() != "template"
	return r.renderer.IsEmpty() && !deploysCRDs
}

// newWrapper returns a wrapper, which must be closed.
func (r *release) newWrapper(streams helm.Streams) *wrapper.Wrapper {
	options := wrapper.Options{Helm: r.helm, Renderer: r.renderer, Streams: streams, UpgradesCRDs: r.upgradesCRDs()}
	if r.line.Command() != "template" {
		options.Cluster = cluster.Connect(r.settings())
		options.Namespace = r.namespace()
	}
	return wrapper.New(options)
}
