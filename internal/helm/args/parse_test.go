package args

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var ownFlags = map[string]bool{"add-label": true, "ci": false}

func TestParse(t *testing.T) {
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
		"upgrade --stderrthreshold 2 --log-dir d r c":       "upgrade r ",
		"--logtostderr upgrade --skip-headers r c":          "upgrade r ",
	} {
		args := Parse(strings.Fields(line), ownFlags)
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
		args := Parse(words, ownFlags)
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

func TestIsChartifyPass(t *testing.T) {
	for dir, want := range map[string]bool{
		"/tmp/chartify123/shop/helmx.1.rendered": true,
		"/cache/shop-5d8f/helmx.1.rendered":      true, // with CHARTIFY_TEMPDIR
		"/tmp/chartify-tests/out":                false,
	} {
		if New("template", "r", "c").With("output-dir", dir).IsChartifyPass() != want {
			t.Errorf("%s: want %t", dir, want)
		}
	}
}

func TestMapFiles(t *testing.T) {
	line := Parse(strings.Fields(`template r c -f a,"b,c" --set-file k=d,l=e --set m=f`), nil)
	got := strings.Join(line.MapFiles(strings.ToUpper).Words(), " ")
	if want := `template r c --values=A,"B,C" --set-file=k=D,l=E --set m=f`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
