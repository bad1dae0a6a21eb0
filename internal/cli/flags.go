package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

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
	addHelmFlags(flags, args.GlobalFlags...)
	if err := flags.Parse(p.words); err != nil {
		return nil, err
	}
	if flags.NArg() == 0 {
		return nil, nil
	}
	return flags.Args()[1:], nil
}

// addHelmFlags adds, hidden, those of Helm's flags that flags lacks.
func addHelmFlags(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		switch {
		case flags.Lookup(name) != nil:
			continue
		case args.TakesValue(name):
			flags.StringArrayP(name, args.Shorthand(name), nil, "")
		default:
			flags.Bool(name, false, "")
		}
		flags.Lookup(name).Hidden = true
	}
}

// helmFlags returns the named flags, as they were set, for helm.
func helmFlags(flags *pflag.FlagSet, names ...string) args.Line {
	var line args.Line
	flags.Visit(func(f *pflag.Flag) {
		if !slices.Contains(names, f.Name) {
			return
		}
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			line = line.With(f.Name, value)
		}
	})
	return line
}

func isOn(flags *pflag.FlagSet, name string) bool { return valueOf(flags, name) == "true" }

// valueOf returns "" for a flag that this command does not have.
func valueOf(flags *pflag.FlagSet, name string) string {
	if flag := flags.Lookup(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

func takesValue(flags *pflag.FlagSet) map[string]bool {
	takes := map[string]bool{}
	flags.VisitAll(func(f *pflag.Flag) { takes[f.Name] = f.NoOptDefVal == "" })
	return takes
}

// statedNamespace returns --namespace. Under "helm stamp", Helm has turned that into a variable.
func (p *process) statedNamespace(flags *pflag.FlagSet) string {
	namespace := valueOf(flags, "namespace")
	if namespace == "" && p.env.Get("HELM_PLUGIN_NAME") == "stamp" {
		return p.env.Get("HELM_NAMESPACE")
	}
	return namespace
}
