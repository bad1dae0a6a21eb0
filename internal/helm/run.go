package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// ExitError means that helm has failed and has said why itself.
type ExitError struct{ Code int }

func (e ExitError) Error() string { return fmt.Sprintf("helm exited with code %d", e.Code) }

// Interrupt is the cause of a context that a signal ended. Helm gets the same
// signal, and all the time it wants: it may be rolling back.
type Interrupt struct{ Signal os.Signal }

func (i Interrupt) Error() string { return "stopped by a signal: " + i.Signal.String() }

// command prepares a program so that it ends with ctx.
func command(ctx context.Context, env Env, path string, args []string, streams Streams) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, streams.In, streams.Out, streams.Err
	cmd.Cancel = func() error {
		if interrupt, ok := errors.AsType[Interrupt](context.Cause(ctx)); ok && cmd.Process.Signal(interrupt.Signal) == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
	return cmd
}

// readOnly makes a command that changes nothing end soon after ctx, even if it
// ignores the signal or its children hold its output open.
func readOnly(cmd *exec.Cmd) *exec.Cmd {
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

func (h *Helm) environment() Env {
	if !h.isScript {
		return h.Env
	}
	return h.Env.With(viaVariable, h.Env.Get(viaVariable)+string(os.PathListSeparator)+h.Path)
}

func (h *Helm) command(ctx context.Context, args Args, streams Streams) *exec.Cmd {
	return command(ctx, h.environment(), h.Path, args.Words(), streams)
}

// wait runs cmd. The error for an ordinary failure is an [ExitError].
func wait(ctx context.Context, cmd *exec.Cmd) error {
	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exited && exit.Exited():
		return ExitError{exit.ExitCode()}
	}
	return fmt.Errorf("running %s: %w", cmd.Path, err)
}

// Output runs helm for its stdout. Its stderr shows only in the error.
func (h *Helm) Output(ctx context.Context, args Args, stdin io.Reader) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	err := wait(ctx, readOnly(h.command(ctx, args, Streams{stdin, &stdout, &stderr})))
	if exit, ok := errors.AsType[ExitError](err); ok {
		return nil, fmt.Errorf("helm %s: %s", args.Positional(0), explanation(stderr.String(), exit))
	}
	return stdout.Bytes(), err
}

// explanation is what a program said, less the values that YAML errors quote.
func explanation(stderr string, exit ExitError) string {
	stderr, _, _ = strings.Cut(stderr, "\n\nUse --debug flag")
	if stderr = strings.TrimPrefix(strings.TrimSpace(stderr), "Error: "); stderr == "" {
		return fmt.Sprintf("exit code %d", exit.Code)
	}
	quoted := regexp.MustCompile(`(unknown anchor|invalid map key:|cannot decode !!\w+|cannot unmarshal !!\w+|unsupported map key|invalid Yaml document separator:).*`)
	return quoted.ReplaceAllString(stderr, "$1 (value hidden)")
}

// pluginHost returns a helm to run under this program's name. Helm makes its own
// name $HELM_BIN, so its plugins then come back here.
func (h *Helm) pluginHost(ctx context.Context) (*Helm, error) {
	host := *h
	if !h.isScript {
		host.Env = h.Env.With("HELM_STAMP_HELM", h.Path)
		return &host, nil
	}
	// A script would drop the name, so ask which program it starts.
	host.Env = h.Env.With("HELM_BIN", "")
	path, err := host.Setting(ctx, "HELM_BIN", nil)
	for program := range search(h.Env, h.Self, path) {
		return program, nil
	}
	return h, err
}

// Become runs helm in place of this process. Where the system cannot do that,
// helm runs as a child.
func (h *Helm) Become(ctx context.Context, words []string, isPlugin bool, streams Streams) error {
	name := h.Path
	if isPlugin {
		var err error
		if h, err = h.pluginHost(ctx); err != nil {
			return err
		}
		name = h.Self
	}
	cmd := command(ctx, h.environment(), h.Path, words, streams)
	cmd.Args[0] = name
	return become(ctx, cmd)
}

// RunPlugin runs a plugin's command as a child. Its calls of helm come back to this program.
func (h *Helm) RunPlugin(ctx context.Context, args Args, streams Streams) error {
	host, err := h.pluginHost(ctx)
	if err != nil {
		return err
	}
	cmd := readOnly(host.command(ctx, args, streams))
	cmd.Args[0] = h.Self
	return wait(ctx, cmd)
}

// Capture runs helm and returns its stdout. If helm fails that goes to stderr,
// because it holds the broken YAML that --debug asks for.
func (h *Helm) Capture(ctx context.Context, args Args, streams Streams) ([]byte, error) {
	var stdout limitedBuffer
	err := wait(ctx, readOnly(h.command(ctx, args, Streams{streams.In, &stdout, streams.Err})))
	if _, failed := errors.AsType[ExitError](err); failed {
		_, _ = streams.Err.Write(stdout.data)
	}
	if err = cmp.Or(context.Cause(ctx), stdout.err, err); err != nil {
		return nil, err
	}
	return stdout.data, nil
}
