package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// passedExit is the exit code of a command that was only passed on to helm.
type passedExit struct{ helm.ExitError }

// wrap runs a helm command, and stamps what it renders.
func (p *process) wrap(ctx context.Context, args helm.Args) error {
	h, err := helm.Find(p.env, p.self)
	if err != nil {
		return err
	}
	if args.IsPlugin() { // its stamp flags come back with its own call of helm
		if command := slices.IndexFunc(args, func(arg helm.Arg) bool { return arg.Flag == "" }); len(args[:command].Only(stampFlagNames...)) > 0 {
			p.words = slices.Concat(args[:command].Without(stampFlagNames...), args[command:]).Plus(args[:command].Only(stampFlagNames...)).Words()
		}
		return p.passOn(ctx, h, p.words, true)
	}
	handed, err := p.handedOver()
	if err != nil {
		return err
	}
	if handed != nil && handed.readsRelease(args) {
		return p.showRelease(ctx, h, args, handed)
	}
	plain := p.words
	if len(args.Only(stampFlagNames...)) > 0 {
		plain = args.Without(stampFlagNames...).Words()
	}
	if !args.Renders() || helm.IsChartifyPass(args) {
		return p.passOn(ctx, h, plain, false)
	}

	stamps, args, err := p.takeStampFlags(args, handed)
	if err != nil {
		return err
	}
	_, renderer, err := p.rendererFor(ctx, h, stamps, args)
	if err != nil {
		return err
	}
	if renderer.IsEmpty() && handed == nil {
		return p.passOn(ctx, h, plain, false)
	}
	w := helm.NewWrapper(h, renderer, p.Streams)
	defer w.Close()
	if args.Positional(0) != "template" {
		return w.Deploy(ctx, args)
	}
	var output []byte
	if handed != nil {
		output, err = handed.template(ctx, w, args)
	} else {
		output, err = w.Template(ctx, args)
	}
	if err != nil {
		return err
	}
	return p.print(ctx, output)
}

func (p *process) passOn(ctx context.Context, h *helm.Helm, words []string, isPlugin bool) error {
	err := h.Become(ctx, words, isPlugin, p.Streams)
	if exit, ok := errors.AsType[helm.ExitError](err); ok {
		return passedExit{exit}
	}
	return err
}

// takeStampFlags parses our flags, and returns args without them.
func (p *process) takeStampFlags(args helm.Args, handed *handover) (*stampFlags, helm.Args, error) {
	args, words := helm.WithoutOwnRenderer(args, p.self)
	if handed != nil {
		words = slices.Concat(words, handed.Flags)
	}
	stamps := new(stampFlags)
	flags := stamps.register(p.flagSet("HELM-COMMAND"))
	addHelmFlags(flags, "namespace") // helm's own command line gives both
	flags.String("release", "", "")
	if err := flags.Parse(append(words, args.Only(stampFlagNames...).Words()...)); err != nil {
		return nil, nil, err
	}
	if flags.NArg() > 0 {
		return nil, nil, fmt.Errorf("unexpected post-renderer argument %q", flags.Arg(0))
	}
	return stamps, args.Without(stampFlagNames...), nil
}

// rendererFor returns the renderer for the release that args name.
func (p *process) rendererFor(ctx context.Context, h *helm.Helm, stamps *stampFlags, args helm.Args) (*config, *postrender.Renderer, error) {
	c, err := p.loadConfig(stamps)
	if err != nil {
		return nil, nil, err
	}
	namespace := helm.StatedNamespace(args, p.env)
	if namespace == "" && c.rules.UsesNamespace() { // asking costs a run of helm
		if namespace, err = h.Namespace(ctx, args); err != nil {
			return nil, nil, err
		}
	}
	renderer, err := p.newRenderer(c, postrender.Options{Release: args.ReleaseName(), Namespace: namespace, FromHelm: args.Value("post-renderer") == ""})
	return c, renderer, err
}
