package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/postrender"
)

func (p *process) render(ctx context.Context) error {
	var stamps stampFlags
	flags := stamps.register(p.flagSet("[render]"))
	release := flags.String("release", "", "")
	namespace := flags.StringP("namespace", "n", "", "")
	version := flags.Bool("version", false, "")
	flags.Usage = func() { _, _ = io.WriteString(p.Out, help) }
	rest, err := p.parse(flags)
	switch {
	case err != nil:
		return err
	case *version:
		return p.print(ctx, []byte("helm-stamp "+p.version+"\n"))
	case len(rest) > 0:
		return fmt.Errorf("render reads stdin and takes no argument, but got %q", rest[0])
	case flags.NArg() == 0 && isTerminal(os.Stdin):
		return p.print(ctx, []byte(help))
	}
	if *namespace == "" && p.env.Get("HELM_PLUGIN_NAME") == "stamp" {
		*namespace = p.env.Get("HELM_NAMESPACE") // Helm has taken the flag away
	}
	c, err := p.loadConfig(&stamps)
	if err != nil {
		return err
	}
	renderer, err := p.newRenderer(c, postrender.Options{Release: *release, Namespace: *namespace})
	if err != nil {
		return err
	}
	stamped, err := helm.Interruptibly(ctx, func() ([]byte, error) {
		input, err := manifest.Read(p.In)
		if err != nil {
			return nil, err
		}
		output, err := renderer.Run(bytes.NewBuffer(input))
		if err != nil {
			return nil, err
		}
		return output.Bytes(), nil
	})
	if err != nil {
		return err
	}
	return p.print(ctx, stamped)
}
