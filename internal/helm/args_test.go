package helm

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var ownFlags = map[string]bool{"add-label": true, "ci": false}

func TestParseArgs(t *testing.T) {
	for line, want := range map[string]string{
		"--kubeconfig template --kube-context install list": "list  ",
		"--debug -n template upgrade template ./c":          "upgrade template template",
		"--ci --add-label a=b install r c":                  "install r ",
		"upgrade -if v.yaml -nshop r c":                     "upgrade r shop",
		"upgrade --server-side auto -n=shop r c":            "upgrade r shop",
		"install --server-side --dry-run --wait r c":        "install r ",
		"install --set --namespace r c":                     "install r ",
		"template c --name-template r":                      "template r ",
		"install -g c":                                      "install  ",
		"template c --namespace=a --namespace b":            "template release-name b",
		"template -- -r c -n":                               "template -r ",
	} {
		args := ParseArgs(strings.Fields(line), ownFlags)
		if got := args.Positional(0) + " " + args.ReleaseName() + " " + args.Value("namespace"); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// pflag, which Helm uses, must read the same from the line before and after the scanner.
func FuzzArgs(f *testing.F) {
	for _, s := range []string{"r c -if v.yaml -nshop", "--set --ci r -- -n c", "--add-label=a=b -n=x --dry-run r", "-gi --namespace", "-n="} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words := append([]string{"upgrade"}, strings.Split(line, " ")...)
		args := ParseArgs(words, ownFlags)
		want, ok := readWithPflag(words)
		if !ok || strings.Contains(line, "test.") { // pflag skips go test's flags
			return
		}
		var got []string
		for _, arg := range args.Only("namespace", "values", "set", "add-label") {
			got = append(got, arg.Flag+"="+arg.Value)
		}
		got = append(got, args.Values("")...)
		again, _ := readWithPflag(args.With("ci", "true").Without("ci").Words())
		if !slices.Equal(got, want) || !slices.Equal(again, want) {
			t.Fatalf("%q: got %q, then %q; want %q", words, got, again, want)
		}
	})
}

func readWithPflag(words []string) (read []string, ok bool) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Usage = func() {}
	for _, name := range []string{"namespace", "values", "set", "add-label"} {
		flags.StringP(name, Shorthand(name), "", "")
	}
	for _, name := range []string{"install", "generate-name", "ci", "dry-run"} {
		flags.BoolP(name, Shorthand(name), false, "")
	}
	err := flags.ParseAll(words, func(f *pflag.Flag, value string) error {
		if f.NoOptDefVal == "" {
			read = append(read, f.Name+"="+value)
		}
		return nil
	})
	return append(read, flags.Args()...), err == nil
}
