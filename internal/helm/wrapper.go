package helm

import (
	"bytes"
	"context"
	"os"
)

// Stamper edits manifests. It is a postrender.Renderer.
type Stamper interface {
	Run(manifests *bytes.Buffer) (*bytes.Buffer, error)
	IsEmpty() bool
	EditsHooks() bool
	CheckHooks(render func() ([]byte, error)) error
}

// Wrapper runs one helm command with stamps. It must be closed.
type Wrapper struct {
	Helm    *Helm
	stamper Stamper
	streams Streams
	major   int
	private string // a folder of this command's own, once one is needed
}

// NewWrapper returns a Wrapper.
func NewWrapper(h *Helm, stamper Stamper, streams Streams) *Wrapper {
	return &Wrapper{Helm: h, stamper: stamper, streams: streams}
}

// Close removes the command's temporary files.
func (w *Wrapper) Close() {
	if w.private != "" {
		_ = os.RemoveAll(w.private)
	}
}

// prepare learns the version and makes the private folder. A plain template needs neither.
func (w *Wrapper) prepare(ctx context.Context) (err error) {
	if w.major, err = w.Helm.Major(ctx); err != nil {
		return err
	}
	w.private, err = os.MkdirTemp("", "helm-stamp-")
	return err
}

func (w *Wrapper) tempDir() (string, error) { return os.MkdirTemp(w.private, "") }

func (w *Wrapper) stamp(manifests []byte) ([]byte, error) {
	out, err := w.stamper.Run(bytes.NewBuffer(manifests))
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// Deploy runs install or upgrade, so that the cluster gets plain Helm's result plus the stamps.
func (w *Wrapper) Deploy(ctx context.Context, args Args) error {
	if err := w.prepare(ctx); err != nil {
		return err
	}
	theirs, err := w.userRenderer(ctx, args)
	if err != nil {
		return err
	}
	args = args.Without(rendererFlags...)
	checksHooks := w.checksHooks(args)
	if w.major >= 4 || checksHooks {
		if args, err = w.spool(ctx, args); err != nil {
			return err
		}
	}
	if checksHooks {
		plain, err := w.dryRun(ctx, w.Helm, args)
		if err != nil {
			return err
		}
		if err := w.stamper.CheckHooks(func() ([]byte, error) { return plain.hooks, nil }); err != nil {
			return err
		}
	}
	edit := filter(func(ctx context.Context, manifests []byte) ([]byte, error) {
		manifests, err := theirs(ctx, manifests)
		if err != nil {
			return nil, err
		}
		return w.stamp(manifests)
	})
	if w.major >= 4 {
		edit = w.repairing(edit, args, w.dryRun)
	}
	return w.relay(ctx, args, edit, func(h *Helm, args Args) error {
		return wait(ctx, h.command(ctx, args, w.streams))
	})
}

func (w *Wrapper) checksHooks(args Args) bool {
	return w.major < 4 && !args.IsOn("no-hooks") && w.stamper.EditsHooks()
}

// stampAsDeploy stamps the parts of a render that a deploy would, and joins them.
func (w *Wrapper) stampAsDeploy(r render, args Args) ([]byte, error) {
	switch {
	case w.stamper.IsEmpty():
		return r.joined(), nil
	case w.major >= 4:
		stamped, err := w.stamp(render{manifest: r.manifest, hooks: r.hooks}.joined())
		return render{manifest: stamped, crds: r.crds}.joined(), err
	}
	if w.checksHooks(args) {
		if err := w.stamper.CheckHooks(func() ([]byte, error) { return r.hooks, nil }); err != nil {
			return nil, err
		}
	}
	var err error
	r.manifest, err = w.stamp(r.manifest)
	return r.joined(), err
}
