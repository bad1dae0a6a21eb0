package helm

import (
	"slices"
	"strings"
)

// Arg is a flag with its value, or a positional argument.
type Arg struct {
	// Flag is the long name without dashes. It is empty for a positional argument.
	Flag  string
	Value string
	words []string // as typed
}

// Args is a helm command line, read as helm reads it.
type Args []Arg

// NewArgs returns a command line with only positional arguments.
func NewArgs(words ...string) Args {
	var args Args
	for _, word := range words {
		if strings.HasPrefix(word, "-") && !args.Has(endOfFlags) {
			args = append(args, Arg{Flag: endOfFlags, words: []string{endOfFlags}})
		}
		args = append(args, positional(word))
	}
	return args
}

// Words returns the command line.
func (a Args) Words() []string {
	var words []string
	for _, arg := range a {
		words = append(words, arg.words...)
	}
	return words
}

// Positional returns the positional argument at i, or "". The command is at 0.
func (a Args) Positional(i int) string {
	if all := a.Values(""); i < len(all) {
		return all[i]
	}
	return ""
}

// Values returns each value that flag was given.
func (a Args) Values(flag string) []string {
	var values []string
	for _, arg := range a {
		if arg.Flag == flag {
			values = append(values, arg.Value)
		}
	}
	return values
}

// Value returns the last value of flag, or "".
func (a Args) Value(flag string) string {
	if values := a.Values(flag); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Has reports whether flag is present.
func (a Args) Has(flag string) bool { return len(a.Values(flag)) > 0 }

// IsOn reports whether a switch is present and not turned off.
func (a Args) IsOn(flag string) bool {
	return a.Has(flag) && !slices.Contains([]string{"0", "f", "false"}, strings.ToLower(a.Value(flag)))
}

// Only returns just the given flags.
func (a Args) Only(flags ...string) Args {
	return slices.DeleteFunc(slices.Clone(a), func(arg Arg) bool { return !slices.Contains(flags, arg.Flag) })
}

// Without returns a without the given flags.
func (a Args) Without(flags ...string) Args {
	return slices.DeleteFunc(slices.Clone(a), func(arg Arg) bool { return slices.Contains(flags, arg.Flag) })
}

// Plus returns a with more flags after its own.
func (a Args) Plus(flags Args) Args {
	end := slices.IndexFunc(a, func(arg Arg) bool { return arg.Flag == endOfFlags })
	if end < 0 {
		end = len(a)
	}
	return slices.Concat(a[:end], flags, a[end:])
}

// With returns a with one more flag, written as one word so that the value stays text.
func (a Args) With(flag, value string) Args { return a.Plus(Args{newFlag(flag, value)}) }

func newFlag(flag, value string) Arg { return Arg{flag, value, []string{"--" + flag + "=" + value}} }

// ReleaseName returns the release that install, upgrade or template names.
// It is empty if Helm will make one up.
func (a Args) ReleaseName() string {
	switch {
	case a.Positional(2) != "":
		return a.Positional(1)
	case strings.Contains(a.Value("name-template"), "{{"):
		return ""
	case a.Value("name-template") != "":
		return a.Value("name-template")
	case a.Positional(0) == "template":
		return "release-name"
	}
	return ""
}

// chart returns the chart that install, upgrade or template names.
func (a Args) chart() string { return a.Positional(len(a.Values("")) - 1) }

// Renders reports whether the command renders a chart.
func (a Args) Renders() bool {
	return slices.Contains([]string{"install", "upgrade", "template"}, a.Positional(0)) && a.Positional(1) != "" && !a.IsOn("help")
}

// IsPlugin reports whether the command is none of Helm's own.
func (a Args) IsPlugin() bool {
	return a.Positional(0) != "" && !slices.Contains(strings.Fields(`__complete __completeNoDesc completion create del
		delete dep dependencies dependency docs env fetch get help hist history inspect install lint list ls package
		plugin pull push registry repo rollback search show status template test un uninstall upgrade verify version`), a.Positional(0))
}
