package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/internal/helm"
)

func newProcess(line string, env ...string) *process {
	return &process{Streams: helm.Streams{Out: io.Discard, Err: io.Discard}, words: strings.Fields(line), env: env}
}

func TestExitCode(t *testing.T) {
	for err, want := range map[error]int{
		nil:                               0,
		pflag.ErrHelp:                     0,
		errors.New("broken"):              1,
		helm.ExitError{Code: 2}:           1,
		fmt.Errorf("wrapped: %w", io.EOF): 1,
		errChanges:                        2,
		passedExit{code: 7}:               7,
	} {
		if got := newProcess("").exitCode(err); got != want {
			t.Errorf("%v: got %d, want %d", err, got, want)
		}
	}
}

type panickingStream struct{}

func (panickingStream) Read([]byte) (int, error)  { panic("boom") }
func (panickingStream) Write([]byte) (int, error) { panic("boom") }

// Go's own exit code for a panic is 2, on which helmfile deploys.
func TestPanicExitsWithOne(t *testing.T) {
	for _, line := range []string{"helm-stamp render", "helm-stamp --help"} {
		var stderr bytes.Buffer
		code := Run(t.Context(), Invocation{
			Streams: helm.Streams{In: panickingStream{}, Out: panickingStream{}, Err: &stderr},
			Args:    strings.Fields(line),
			Env:     []string{"HELM_STAMP_RULES=none"},
		})
		if code != 1 || !strings.Contains(stderr.String(), "boom") {
			t.Errorf("%s: got %d, %s", line, code, &stderr)
		}
	}
}

func TestDeployOfDiff(t *testing.T) {
	for line, want := range map[string]string{
		"diff upgrade r c -f v -nshop --color":                 "upgrade r c --namespace=shop --values=v",
		"diff r c --allow-unreleased --take-ownership":         "upgrade r c --take-ownership=true --install=true",
		"diff upgrade r c --dry-run --reuse-values --ci":       "install r c --ci=true --dry-run=client",
		"diff upgrade r c --dry-run=server --server-side=true": "upgrade r c --server-side=true",
		"diff local r c --include-crds":                        "install r c --include-crds=true --dry-run=client",
	} {
		d, err := newProcess(line).parseDiff()
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(d.flags.deploy(d.operands[0], d.operands[1]).Words(), " "); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestPluginReason(t *testing.T) {
	for _, c := range []struct{ line, mode, want string }{
		{line: "diff upgrade r c --three-way-merge --take-ownership"},
		{line: "diff revision r 1"},
		{line: "diff revision r 1 --output dyff", want: "--output dyff"},
		{line: "diff rollback r 1", mode: "plugin", want: "HELM_STAMP_DIFF=plugin"},
		{line: "diff files a b", mode: "plugin"},
		{line: "diff upgrade r c --output markdown", mode: "plugin"},
	} {
		p := newProcess(c.line, "HELM_STAMP_DIFF="+c.mode)
		d, err := p.parseDiff()
		if err != nil {
			t.Fatal(err)
		}
		if got := d.flags.pluginReason(p.env); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestRevisionNumbers(t *testing.T) {
	for line, want := range map[string]string{
		"revision 3":      "3 0 false",
		"revision 3 1":    "1 3 false",
		"revision latest": "0 0 true",
		"revision 0":      "0 0 true",
		"rollback 0":      "0 0 false",
	} {
		words := strings.Fields(line)
		from, to, err := revisionNumbers(words[0], words[1:])
		if got := fmt.Sprint(from, to, err != nil); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestHelpNamesEveryFlag(t *testing.T) {
	for subcommand := range diffUsages {
		var help bytes.Buffer
		p := newProcess("")
		p.Out = &help
		flags := p.newDiffFlags(subcommand)
		flags.Usage()
		flags.VisitAll(func(flag *pflag.Flag) {
			if !regexp.MustCompile(`--` + flag.Name + `\s`).MatchString(help.String()) {
				t.Errorf("diff %s --help lacks --%s", subcommand, flag.Name)
			}
		})
	}
	for _, name := range append([]string{"release", "namespace", "version"}, stampFlagNames...) {
		if !strings.Contains(help, "--"+name+" ") {
			t.Errorf("--help lacks --%s", name)
		}
	}
}
