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

// The flags of install, upgrade and template that take a value. A flag with an
// optional value, such as --dry-run, takes it only after "=".
var (
	globalValueFlags = strings.Fields(`burst-limit color colour content-cache kube-apiserver kube-as-group kube-as-user
		kube-ca-file kube-context kube-tls-server-name kube-token kubeconfig namespace qps registry-config
		repository-cache repository-config`)
	chartValueFlags = strings.Fields(`ca-file cert-file key-file keyring password repo username version`)
	valuesFlags     = strings.Fields(`set set-file set-json set-literal set-string values`)
	otherValueFlags = strings.Fields(`api-versions description history-max kube-version labels name-template output
		output-dir post-renderer post-renderer-args show-only timeout v vmodule`)
)

// The flags without a value that matter here.
var (
	globalSwitches = strings.Fields(`debug kube-insecure-skip-tls-verify`)
	chartSwitches  = strings.Fields(`devel insecure-skip-tls-verify pass-credentials plain-http verify`)
)

// GlobalFlags are the flags that every helm command takes.
var GlobalFlags = slices.Concat(globalValueFlags, globalSwitches)

var shortFlags = map[byte]string{
	'a': "api-versions", 'f': "values", 'g': "generate-name", 'h': "help", 'i': "install",
	'l': "labels", 'n': "namespace", 'o': "output", 's': "show-only", 'v': "v",
}

// TakesValue reports whether one of Helm's flags takes the next word as its value.
func TakesValue(flag string) bool {
	return slices.ContainsFunc([][]string{globalValueFlags, chartValueFlags, valuesFlags, otherValueFlags},
		func(flags []string) bool { return slices.Contains(flags, flag) })
}

// Shorthand returns the letter of one of Helm's flags, or "".
func Shorthand(flag string) string {
	for letter, long := range shortFlags {
		if long == flag {
			return string(letter)
		}
	}
	return ""
}

// ParseArgs reads words. extra names further flags, and whether each takes a value.
func ParseArgs(words []string, extra map[string]bool) Args {
	var args Args
	command := ""
	takesValue := func(flag string) bool {
		if takes, known := extra[flag]; known {
			return takes
		}
		if command == "" { // Helm finds its command by assuming that an unknown flag has a value.
			return flag != "help" && !slices.Contains(globalSwitches, flag)
		}
		return TakesValue(flag) || flag == "server-side" && command == "upgrade"
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "--" {
			args = append(args, Arg{Flag: endOfFlags, words: words[i : i+1]})
			for _, word := range words[i+1:] {
				args = append(args, positional(word))
			}
			break
		}
		if len(word) < 2 || word[0] != '-' {
			if args = append(args, positional(word)); command == "" {
				command = word
			}
			continue
		}
		flags, wantsValue := parseFlag(word, takesValue)
		if last := &flags[len(flags)-1]; wantsValue && i+1 < len(words) {
			i++
			last.Value, last.words = words[i], append(last.words, words[i])
		}
		args = append(args, flags...)
	}
	return args
}

const endOfFlags = "--"

func positional(word string) Arg { return Arg{Value: word, words: []string{word}} }

// parseFlag reads one word: --flag, --flag=value, or short flags such as -if or -nshop.
func parseFlag(word string, takesValue func(string) bool) (flags []Arg, wantsValue bool) {
	if long, ok := strings.CutPrefix(word, "--"); ok {
		flag, value, hasValue := strings.Cut(long, "=")
		if flag == "" {
			flag = word
		}
		return []Arg{{flag, value, []string{word}}}, !hasValue && takesValue(flag)
	}
	for rest := word[1:]; ; rest = rest[1:] {
		flag, known := shortFlags[rest[0]]
		if !known {
			flag = "-" + rest[:1]
		}
		if !known || len(rest) == 1 || takesValue(flag) || rest[1] == '=' || rest[1] == '-' {
			value := rest[1:]
			if value != "=" {
				value = strings.TrimPrefix(value, "=")
			}
			return append(flags, Arg{flag, value, []string{"-" + rest}}), len(rest) == 1 && takesValue(flag)
		}
		flags = append(flags, Arg{Flag: flag, words: []string{"-" + rest[:1]}})
	}
}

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
