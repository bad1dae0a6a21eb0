package cli

import (
	"context"
	_ "embed"
	"fmt"
	"io"

	"github.com/helm-stamp/helm-stamp/internal/config"
	"github.com/helm-stamp/helm-stamp/internal/krmfn"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/task"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
)

//go:embed help.txt
var help string

func (p *process) render(ctx context.Context) error {
	var stamps stampFlags
	flags := stamps.register(p.flagSet("[render]"))
	release := flags.String("release", "", "")
	flags.StringP("namespace", "n", "", "")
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
	case flags.NArg() == 0 && p.readsTerminal():
		return p.print(ctx, []byte(help))
	}
	request := p.configRequest(&stamps)
	request.Release = *release
	request.Namespace = func() string { return p.statedNamespace(flags) }
	output, err := task.Interruptibly(ctx, func() ([]byte, error) { return p.filter(request) })
	if err != nil {
		return p.printKRMFailure(ctx, err)
	}
	return p.print(ctx, output)
}

// filter returns stdin with the rules applied.
func (p *process) filter(request config.Request) ([]byte, error) {
	input, err := manifest.Read(p.In)
	if err != nil {
		return nil, err
	}
	list, err := krmfn.ParseList(input)
	if err != nil {
		return nil, err
	}
	if list != nil {
		return runKRMFunction(list, request)
	}
	c, err := config.Load(request)
	if err != nil {
		return nil, err
	}
	renderer, err := c.Renderer()
	if err != nil {
		return nil, err
	}
	return wrapper.PostRender(renderer, input)
}
