package helm

import (
	"slices"
	"strings"
)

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

// SourceFlags choose the chart, the values and the post-renderer.
var SourceFlags = slices.Concat(chartValueFlags, chartSwitches, valuesFlags, rendererFlags)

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
