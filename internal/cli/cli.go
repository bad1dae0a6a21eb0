// Package cli is the helm-stamp command line.
package cli

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/helm-stamp/helm-stamp/internal/helm"
)

//go:embed help.txt
var help string

// process is all that a command gets from outside.
type process struct {
	helm.Streams
	name    string // as it was called
	words   []string
	env     helm.Env
	self    string
	version string
}

// errChanges is the one way to exit code 2, on which helmfile deploys.
var errChanges = errors.New("changes found")

// Run runs the command in os.Args, and returns the exit code.
func Run(ctx context.Context, version string) int {
	p := &process{
		Streams: helm.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr},
		name:    strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"), words: os.Args[1:], env: os.Environ(), version: version,
	}
	var err error
	if p.self, err = os.Executable(); err == nil {
		err = p.dispatch(ctx)
	}
	if passed, ok := errors.AsType[passedExit](err); ok {
		return passed.Code
	}
	switch _, explained := errors.AsType[helm.ExitError](err); {
	case err == nil, errors.Is(err, pflag.ErrHelp):
		return 0
	case errors.Is(err, errChanges):
		return 2
	case !explained:
		p.note("%v", err)
	}
	return 1
}

func (p *process) dispatch(ctx context.Context) error {
	known := takesValue(new(stampFlags).register(p.flagSet("")))
	args := helm.ParseArgs(p.words, known)
	// Linked as helm, it must be helm wherever the two could differ.
	asHelm := p.name == "helm"
	switch args.Positional(0) {
	case "":
		if asHelm && !slices.ContainsFunc(args, func(arg helm.Arg) bool { _, ours := known[arg.Flag]; return ours }) {
			break
		}
		return p.render(ctx)
	case "render":
		return p.render(ctx)
	case "diff":
		return p.diff(ctx)
	case "set":
		return p.set(ctx)
	case "argocd":
		return p.argocd(ctx)
	case "setup":
		return p.setup(ctx)
	case "doctor":
		return p.doctor(ctx)
	case helm.RelayCommand:
		return helm.Relay(args.Positional(1), p.In, p.Out)
	case "completion", "__complete", "__completeNoDesc":
		if !asHelm {
			return p.complete(ctx)
		}
	}
	return p.wrap(ctx, args)
}

func (p *process) flagSet(usage string) *pflag.FlagSet {
	flags := pflag.NewFlagSet(usage, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	flags.Usage = func() { _, _ = fmt.Fprintf(p.Out, "Usage: helm-stamp %s\n\n%s", usage, flags.FlagUsages()) }
	return flags
}

// parse reads the command line, and returns the arguments after the command.
// It accepts Helm's global flags, which "helm stamp" and helmfile put anywhere.
func (p *process) parse(flags *pflag.FlagSet) ([]string, error) {
	addHelmFlags(flags, helm.GlobalFlags...)
	if err := flags.Parse(p.words); err != nil {
		return nil, err
	}
	return flags.Args()[min(1, flags.NArg()):], nil
}

// addHelmFlags adds, hidden, those of Helm's flags that flags lacks.
func addHelmFlags(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		switch {
		case flags.Lookup(name) != nil:
			continue
		case helm.TakesValue(name):
			flags.StringArrayP(name, helm.Shorthand(name), nil, "")
		default:
			flags.Bool(name, false, "")
		}
		flags.Lookup(name).Hidden = true
	}
}

// helmFlags returns the named flags, as they were set, for helm.
func helmFlags(flags *pflag.FlagSet, names ...string) helm.Args {
	var args helm.Args
	flags.Visit(func(f *pflag.Flag) {
		if !slices.Contains(names, f.Name) {
			return
		}
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			args = args.With(f.Name, value)
		}
	})
	return args
}

func isOn(flags *pflag.FlagSet, name string) bool { return flags.Lookup(name).Value.String() == "true" }

func takesValue(flags *pflag.FlagSet) map[string]bool {
	takes := map[string]bool{}
	flags.VisitAll(func(f *pflag.Flag) { takes[f.Name] = f.NoOptDefVal == "" })
	return takes
}

// print writes a command's result, unless a signal came first.
func (p *process) print(ctx context.Context, result []byte) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_, err := helm.Interruptibly(ctx, func() ([]byte, error) {
		_, err := p.Out.Write(result)
		return nil, err
	})
	return err
}

func (p *process) note(format string, args ...any) {
	_, _ = fmt.Fprintf(p.Err, "helm-stamp: "+format+"\n", args...)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
