package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/process"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// ErrHidden means that helm is a script, and the program that it starts cannot be seen.
var ErrHidden = errors.New("cannot see which helm it starts; set HELM_STAMP_HELM to that program's path")

// probeWords make helm wait for values on stdin, and do nothing else.
var probeWords = []string{"lint", "--values=-", "helm-stamp-probe"}

// Program returns the real helm. If h is a script, as on Nix, that is the
// program which it starts, with the environment and arguments that it gives.
// Under "exec -a" nothing that helm prints names its file, so the script is
// started and its process is looked at.
func (h *Helm) Program(ctx context.Context) (*Helm, error) {
	if !h.isScript {
		return h, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := endsPromptly(h.command(ctx, probeWords, Streams{}))
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("running %s: %w", h.Path, err)
	}
	defer func() {
		_ = stdin.Close()
		cancel()
		_ = cmd.Wait()
	}()

	// This is more than a pipe holds, so the write ends only when helm is reading, or has gone.
	comment := bytes.Repeat([]byte("#"), 1<<20+1)
	_, _ = task.Interruptibly(ctx, func() (int, error) { return stdin.Write(comment) })
	if program := h.programAmong(process.Family(cmd.Process.Pid)); program != nil {
		return program, nil
	}
	return nil, fmt.Errorf("%s is a script, and helm-stamp %w", h.Path, ErrHidden)
}

// programAmong returns the helm that is running probeWords, or nil.
func (h *Helm) programAmong(ids []int) *Helm {
	for _, id := range ids {
		p, err := process.Read(id)
		first := slices.Index(p.Args, probeWords[0])
		last := slices.Index(p.Args, probeWords[len(probeWords)-1])
		if err != nil || first < 1 || last < first || len(p.Env) == 0 {
			continue
		}
		program := inspect(p.Path, p.Env, h.Self)
		if program != nil && !program.isScript {
			program.leading = p.Args[1:first]
			program.trailing = p.Args[last+1:]
			return program
		}
	}
	return nil
}

// stopScript stops the helm that a script has started, which the script's own end would not.
// After a signal the script is left to wait for helm, which may be rolling back.
func (h *Helm) stopScript(ctx context.Context, script *os.Process) error {
	_, bySignal := errors.AsType[Interrupt](context.Cause(ctx))
	family := process.Family(script.Pid)
	if i := slices.IndexFunc(family, h.isHelmProcess); bySignal && i >= 0 {
		family = family[i : i+1]
	}
	for _, id := range family {
		if member, err := os.FindProcess(id); err == nil {
			_ = stop(ctx, member) // it may have ended by itself
		}
	}
	return nil
}

func (h *Helm) isHelmProcess(id int) bool {
	p, err := process.Read(id)
	if err != nil {
		return false
	}
	program := inspect(p.Path, h.Env, h.Self)
	return program != nil && !program.isScript
}

// AsSeen returns the command line and environment that the real helm would get for line.
// They choose its cluster, and a script may change both.
func (h *Helm) AsSeen(ctx context.Context, line args.Line) (args.Line, Env) {
	program, err := h.Program(ctx)
	if err != nil {
		return line, h.Env
	}
	return args.Parse(slices.Concat(program.leading, line.Words(), program.trailing), nil), program.Env
}

// WithPlugins returns a helm that looks for plugins only in dir. A script that
// names its own folder is passed over.
func (h *Helm) WithPlugins(ctx context.Context, dir string) (*Helm, error) {
	const variable = "HELM_PLUGINS"
	redirected := h.WithEnv(variable, dir)
	seen, err := redirected.Setting(ctx, variable)
	if err != nil || seen == dir {
		return redirected, err
	}
	program, err := h.Program(ctx)
	if err != nil {
		return nil, err
	}
	return program.WithEnv(variable, dir), nil
}

// PluginHost returns a helm that runs under this program's name. Helm makes its
// own name $HELM_BIN, so the calls that its plugins make come back here.
func (h *Helm) PluginHost(ctx context.Context) (*Helm, error) {
	program, err := h.Program(ctx) // a script would drop the name
	if err != nil {
		program, err = h.namedProgram(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	host := program.WithEnv("HELM_STAMP_HELM", program.Path)
	host.name = h.Self
	return host, nil
}

// namedProgram is for a system that does not show processes. Most scripts leave helm its own name.
func (h *Helm) namedProgram(ctx context.Context, otherwise error) (*Helm, error) {
	name, err := h.Setting(ctx, "HELM_BIN")
	if err != nil {
		return nil, err
	}
	for program := range search(h.Env, h.Self, name) {
		if !program.isScript {
			return program, nil
		}
	}
	return nil, otherwise
}
