package e2e

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// The tables of flags and commands must say what both Helms say.
func TestTablesMatchHelm(t *testing.T) {
	flag := regexp.MustCompile(`(?m)^ +(?:-(\w), )?--([a-z-]+)( \w+)?(\[=)?`)
	for _, program := range testenv.Helms(t) {
		help := func(words ...string) string {
			cmd := exec.CommandContext(t.Context(), program.Path, append(words, "--help")...)
			cmd.Env = []string{"HOME=" + t.TempDir()}
			out, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			return string(out)
		}
		for _, command := range []string{"install", "upgrade", "template"} {
			_, flags, _ := strings.Cut(help(command), "\nFlags:")
			matches := flag.FindAllStringSubmatch(flags, -1)
			for _, m := range matches {
				takes := args.Parse([]string{command, "--" + m[2], "word"}, nil).Value(m[2]) == "word"
				if takes != (m[3] != "" && m[4] == "") || m[1] != "" && args.Shorthand(m[2]) != m[1] {
					t.Errorf("%s %s: %s", program, command, m[0])
				}
			}
			if len(matches) < 40 {
				t.Errorf("%s %s: found only %d flags", program, command, len(matches))
			}
		}
		_, commands, _ := strings.Cut(help(), "Available Commands:\n")
		commands, _, _ = strings.Cut(commands, "\n\n")
		for line := range strings.Lines(commands) {
			if command := strings.Fields(line)[0]; args.New(command).IsPlugin() {
				t.Errorf("%s: %s is taken for a plugin", program, command)
			}
		}
	}
}

// The plugin folder that is worked out without helm must be the one that helm names.
func TestPluginPathMatchesHelm(t *testing.T) {
	for _, program := range testenv.Helms(t) {
		env := helm.Env{"HELM_STAMP_HELM=" + program.Path}
		for _, name := range []string{"HOME", "XDG_DATA_HOME", "HELM_DATA_HOME", "HELM_PLUGINS"} {
			env = env.With(name, t.TempDir())
			h, err := helm.Find(env, "")
			if err != nil {
				t.Fatal(err)
			}
			ours, oursErr := h.PluginPath(t.Context())
			theirs, theirsErr := h.Output(t.Context(), args.New("env", "HELM_PLUGINS"), nil)
			if oursErr != nil || theirsErr != nil || ours+"\n" != string(theirs) {
				t.Errorf("%s with %s: got %q, %v; helm says %q, %v", program, name, ours, oursErr, theirs, theirsErr)
			}
		}
	}
}
