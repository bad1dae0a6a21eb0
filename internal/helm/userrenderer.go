package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

var rendererFlags = []string{"post-renderer", "post-renderer-args"}

// filter is a post-renderer.
type filter func(ctx context.Context, manifests []byte) ([]byte, error)

// WithoutOwnRenderer takes a --post-renderer that is helm-stamp off args, so
// that nothing is stamped twice. It returns the arguments that were meant for it.
func WithoutOwnRenderer(args Args, self string) (Args, []string) {
	name := args.Value("post-renderer")
	if name != RendererPlugin && strings.TrimSuffix(filepath.Base(name), ".exe") != "helm-stamp" && !isSelf(name, self) {
		return args, nil
	}
	words := args.Values("post-renderer-args")
	if len(words) > 0 && words[0] == "render" {
		words = words[1:]
	}
	return args.Without(rendererFlags...), words
}

// userRenderer returns the post-renderer that args name, run as Helm would run
// it. With none it returns a filter that changes nothing.
func (w *Wrapper) userRenderer(ctx context.Context, args Args) (filter, error) {
	name := args.Value("post-renderer")
	if name == "" {
		return func(_ context.Context, manifests []byte) ([]byte, error) { return manifests, nil }, nil
	}
	env, words := w.Helm.Env, []string{name}
	if w.major >= 4 {
		dirs, err := w.Helm.PluginDirs(ctx)
		if err != nil {
			return nil, err
		}
		if env, words, err = pluginCommand(FindPlugin(dirs, name), env); err != nil {
			return nil, fmt.Errorf("post-renderer %q: %w", name, err)
		}
	}
	path, err := exec.LookPath(words[0])
	if err != nil {
		return nil, fmt.Errorf("post-renderer %q: %w", name, err)
	}
	words = append(words[1:], slices.DeleteFunc(args.Values("post-renderer-args"), func(arg string) bool { return arg == "" && w.major < 4 })...)
	return func(ctx context.Context, manifests []byte) ([]byte, error) {
		var stdout limitedBuffer
		var stderr bytes.Buffer
		err := wait(ctx, readOnly(command(ctx, env, path, words, Streams{bytes.NewReader(manifests), &stdout, &stderr})))
		if exit, ok := errors.AsType[ExitError](err); ok {
			err = errors.New(explanation(stderr.String(), exit))
		}
		// Our lone separator would get this past Helm 4, and delete the release's objects.
		if err == nil && w.major >= 4 && len(bytes.TrimSpace(stdout.data)) == 0 {
			err = errors.New("it printed nothing")
		}
		if err = cmp.Or(context.Cause(ctx), stdout.err, err); err != nil {
			return nil, fmt.Errorf("post-renderer %q: %w", name, err)
		}
		return terminated(stdout.data), nil
	}, nil
}

func pluginCommand(p *Plugin, env Env) (Env, []string, error) {
	if p == nil || yamledit.Text(yamledit.Get(p.manifest, "type")) != "postrenderer/v1" {
		return nil, nil, errors.New("Helm 4 takes the name of a postrenderer/v1 plugin, and none of that name is installed")
	}
	var best *yamledit.Node
	bestScore := -1
	for _, candidate := range yamledit.Items(yamledit.Get(p.manifest, "runtimeConfig", "platformCommand")) {
		if score := platformScore(candidate); score > bestScore {
			best, bestScore = candidate, score
		}
	}
	words := strings.Fields(yamledit.Text(yamledit.Get(best, "command")))
	if len(words) == 0 {
		return nil, nil, errors.New("the plugin has no command for this platform; helm-stamp cannot run a WebAssembly post-renderer before its own")
	}
	for _, arg := range yamledit.Items(yamledit.Get(best, "args")) {
		words = append(words, yamledit.Text(arg))
	}
	env = env.With("HELM_PLUGIN_NAME", p.Name).With("HELM_PLUGIN_DIR", p.Dir)
	for i := range words {
		words[i] = os.Expand(words[i], env.Get)
	}
	return env, words, nil
}

// platformScore is higher the better a command fits this machine, and negative if it does not.
func platformScore(command *yamledit.Node) (score int) {
	for key, here := range map[string]string{"os": runtime.GOOS, "arch": runtime.GOARCH} {
		switch value := yamledit.Text(yamledit.Get(command, key)); {
		case strings.EqualFold(value, here):
			score++
		case value != "":
			return -1
		}
	}
	return score
}
