package wrapper

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/helm/plugin"
)

// WithoutOwnRenderer takes a --post-renderer that is helm-stamp off line, so
// that nothing is stamped twice. It returns the arguments that were meant for it.
func WithoutOwnRenderer(line args.Line, self string) (args.Line, []string) {
	name := line.Value("post-renderer")
	hasOurName := name == plugin.Renderer || strings.TrimSuffix(filepath.Base(name), ".exe") == "helm-stamp"
	if !hasOurName && !helm.SameFile(name, self) {
		return line, nil
	}
	words := line.Values("post-renderer-args")
	if len(words) > 0 && words[0] == "render" {
		words = words[1:]
	}
	return line.Without(args.RendererFlags...), words
}

func hasUserRenderer(line args.Line) bool { return line.Value("post-renderer") != "" }

// userRenderer returns the post-renderer that line names, run as Helm would run
// it. With none it returns a filter that changes nothing.
func (w *Wrapper) userRenderer(ctx context.Context, line args.Line) (filter, error) {
	if !hasUserRenderer(line) {
		return func(_ context.Context, manifests []byte) ([]byte, error) { return manifests, nil }, nil
	}
	failed := func(err error) error { return fmt.Errorf("post-renderer %q: %w", line.Value("post-renderer"), err) }
	program, err := w.dialect.findRenderer(ctx, line)
	if err != nil {
		return nil, failed(err)
	}
	program.Path, err = exec.LookPath(program.Path)
	if err != nil {
		return nil, failed(err)
	}
	return func(ctx context.Context, manifests []byte) ([]byte, error) {
		output, err := program.Run(ctx, manifests)
		if err != nil {
			return nil, failed(err)
		}
		return helm.Terminated(output), nil
	}, nil
}
