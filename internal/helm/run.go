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
	"runtime"
	"slices"
	"time"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/process"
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
func command(ctx context.Context, env Env, path string, words []string, streams Streams) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, words...)
	cmd.Env = env
	cmd.Stdin = streams.In
	cmd.Stdout = streams.Out
	cmd.Stderr = streams.Err
	cmd.Cancel = func() error { return stop(ctx, cmd.Process) }
	return cmd
}

// stop passes on the signal that ended ctx. With none, it kills p.
func stop(ctx context.Context, p *os.Process) error {
	interrupt, bySignal := errors.AsType[Interrupt](context.Cause(ctx))
	if bySignal && p.Signal(interrupt.Signal) == nil {
		return nil
	}
	return p.Kill()
}

func (h *Helm) command(ctx context.Context, words []string, streams Streams) *exec.Cmd {
	env := h.Env
	if h.isScript {
		env = env.With(viaVariable, env.Get(viaVariable)+string(os.PathListSeparator)+h.Path)
	}
	cmd := command(ctx, env, h.Path, slices.Concat(h.leading, words, h.trailing), streams)
	cmd.Args[0] = cmp.Or(h.name, h.Path)
	if h.isScript {
		cmd.Cancel = func() error { return h.stopScript(ctx, cmd.Process) }
	}
	return cmd
}

// endsPromptly makes a command that changes nothing end soon after its context,
// even if it ignores the signal or its children hold its output open.
func endsPromptly(cmd *exec.Cmd) *exec.Cmd {
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// run runs cmd, which dies with this program where the system can see to that.
func run(ctx context.Context, cmd *exec.Cmd) error {
	runtime.LockOSThread() // Linux watches the thread that started the child
	defer runtime.UnlockOSThread()
	process.DieWithUs(cmd)
	return outcome(ctx, cmd, cmd.Run())
}

// outcome turns an ordinary failure of cmd into an [ExitError].
func outcome(ctx context.Context, cmd *exec.Cmd, err error) error {
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exited && exit.Exited():
		return ExitError{Code: exit.ExitCode()}
	}
	return fmt.Errorf("running %s: %w", cmd.Path, err)
}

// Run runs a helm command that changes nothing, on the given streams.
func (h *Helm) Run(ctx context.Context, line args.Line, streams Streams) error {
	return run(ctx, endsPromptly(h.command(ctx, line.Words(), streams)))
}

// Output runs helm for its stdout. Its stderr shows only in the error, a [*Failure].
func (h *Helm) Output(ctx context.Context, line args.Line, stdin io.Reader) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	err := h.Run(ctx, line, Streams{In: stdin, Out: &stdout, Err: &stderr})
	if exit, failed := errors.AsType[ExitError](err); failed {
		return nil, newFailure(line, stderr.String(), exit)
	}
	return stdout.Bytes(), err
}

// Capture runs helm and returns its stdout. If helm fails that goes to stderr,
// because it holds the broken YAML that --debug asks for.
func (h *Helm) Capture(ctx context.Context, line args.Line, streams Streams) ([]byte, error) {
	var stdout limitedBuffer
	err := h.Run(ctx, line, Streams{In: streams.In, Out: &stdout, Err: streams.Err})
	if _, failed := errors.AsType[ExitError](err); failed {
		_, _ = streams.Err.Write(stdout.data)
	}
	if err := cmp.Or(context.Cause(ctx), stdout.err, err); err != nil {
		return nil, err
	}
	return stdout.data, nil
}

// Become runs helm in place of this process. Where the system cannot do that,
// helm runs as a child.
func (h *Helm) Become(ctx context.Context, words []string, streams Streams) error {
	return h.become(ctx, h.command(ctx, words, streams))
}

// Filter is a program that helm would run as its post-renderer.
type Filter struct {
	Path string
	Args []string
	Env  Env
	// RefusesEmpty makes it an error to print nothing.
	RefusesEmpty bool
}

// Run returns what the program prints for input.
func (f Filter) Run(ctx context.Context, input []byte) ([]byte, error) {
	var stdout limitedBuffer
	var stderr bytes.Buffer
	streams := Streams{In: bytes.NewReader(input), Out: &stdout, Err: &stderr}
	err := run(ctx, endsPromptly(command(ctx, f.Env, f.Path, f.Args, streams)))
	if exit, failed := errors.AsType[ExitError](err); failed {
		err = errors.New(explanation(nil, stderr.String(), exit))
	}
	if err == nil && f.RefusesEmpty && len(bytes.TrimSpace(stdout.data)) == 0 {
		err = errors.New("it printed nothing")
	}
	return stdout.data, cmp.Or(context.Cause(ctx), stdout.err, err)
}
