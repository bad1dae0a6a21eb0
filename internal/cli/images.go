package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/task"
	"github.com/helm-stamp/helm-stamp/postrender"
)

func (p *process) newListImagesFlags() *pflag.FlagSet {
	flags := p.flagSet("list-images [FLAGS] <MANIFESTS\n\nPrints the images in the manifests on stdin, sorted and each once. It applies no rules.")
	flags.StringP("output", "o", "text", "text, or json, which also says where each image is")
	return flags
}

func (p *process) listImages(ctx context.Context) error {
	flags := p.newListImagesFlags()
	rest, err := p.parse(flags)
	format := valueOf(flags, "output")
	switch {
	case err != nil:
		return err
	case len(rest) > 0 || p.readsTerminal():
		return errors.New("list-images reads stdin, as in: helm-stamp template RELEASE CHART | helm-stamp list-images")
	case format != "text" && format != "json":
		return fmt.Errorf("--output is %q; it must be text or json", format)
	}
	input, err := task.Interruptibly(ctx, func() ([]byte, error) { return manifest.Read(p.In) })
	if err != nil {
		return err
	}
	uses, err := postrender.ListImages(input)
	if err != nil {
		return err
	}
	if format == "json" {
		text, err := json.MarshalIndent(append([]postrender.ImageUse{}, uses...), "", "  ") // none is [], not null
		if err != nil {
			return err
		}
		return p.print(ctx, append(text, '\n'))
	}
	var text []byte
	for _, name := range postrender.ImageNames(uses) {
		text = fmt.Appendln(text, name)
	}
	return p.print(ctx, text)
}
