// Package cli turns a command line into a request, and its result into an exit code.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/task"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
)

// Invocation is all that a command gets from outside.
type Invocation struct {
	helm.Streams
	// Args start with the name under which the program was called.
	Args    []string
	Env     []string
	Self    string
	Version string
}

// process is an invocation while it runs.
type process struct {
	helm.Streams
	name    string
	words   []string
	env     helm.Env
	self    string
	version string
}

// errChanges is the one way to exit code 2, on which helmfile deploys.
var errChanges = errors.New("changes found")

// passedExit is the exit code of a command that was only passed on to helm.
type passedExit struct{ code int }

func (e passedExit) Error() string { return fmt.Sprintf("helm exited with code %d", e.code) }

// Run runs a command, and returns the exit code.
func Run(ctx context.Context, i Invocation) int {
	p := &process{
		Streams: i.Streams,
		name:    strings.TrimSuffix(filepath.Base(i.Args[0]), ".exe"),
		words:   i.Args[1:],
		env:     i.Env,
		self:    i.Self,
		version: i.Version,
	}
	return p.exitCode(p.dispatch(ctx))
}

func (p *process) exitCode(err error) int {
	passed, wasPassedOn := errors.AsType[passedExit](err)
	_, helmSaidWhy := errors.AsType[helm.ExitError](err)
	switch {
	case err == nil, errors.Is(err, pflag.ErrHelp):
		return 0
	case wasPassedOn:
		return passed.code
	case errors.Is(err, errChanges):
		return 2
	case !helmSaidWhy:
		p.note("%v", err)
	}
	return 1
}

// ownCommands are those that are not Helm's.
var ownCommands = []string{"render", "diff", "list-images", "set", "argocd", "setup", "doctor"}

func (p *process) dispatch(ctx context.Context) (err error) {
	defer task.Recover(&err)
	line := args.Parse(p.words, takesValue(new(stampFlags).register(p.flagSet(""))))
	// Linked as helm, it must be helm wherever the two could differ.
	isLinkedAsHelm := p.name == "helm"
	command := line.Command()
	switch {
	case command == "" && isLinkedAsHelm && !line.Has(stampFlagNames...):
		return p.wrap(ctx, line)
	case slices.Contains([]string{"completion", "__complete", "__completeNoDesc"}, command) && !isLinkedAsHelm:
		return p.complete(ctx)
	}
	switch command {
	case "", "render":
		return p.render(ctx)
	case "diff":
		return p.diff(ctx)
	case "list-images":
		return p.listImages(ctx)
	case "set":
		return p.set(ctx)
	case "argocd":
		return p.argocd(ctx)
	case "setup":
		return p.setup(ctx)
	case "doctor":
		return p.doctor(ctx)
	case wrapper.RelayCommand:
		return wrapper.Relay(line.Positional(1), p.In, p.Out)
	case helm.GuardCommand:
		return helm.Guard(line.Positional(1), p.In)
	}
	return p.wrap(ctx, line)
}

// print writes a command's result, unless a signal came first.
func (p *process) print(ctx context.Context, result []byte) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_, err := task.Interruptibly(ctx, func() (int, error) { return p.Out.Write(result) })
	return err
}

func (p *process) note(format string, values ...any) {
	_, _ = fmt.Fprintf(p.Err, "helm-stamp: "+format+"\n", values...)
}

func (p *process) readsTerminal() bool {
	file, isFile := p.In.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func (p *process) writesTerminal() bool {
	file, isFile := p.Out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
