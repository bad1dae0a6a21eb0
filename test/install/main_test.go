//go:build unix

// Package install_test follows each way of installing helm-stamp as a user
// would, away from this checkout, and then stamps a chart.
package install_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// machine is one user's account, with one Helm and nothing else installed.
type machine struct {
	*testing.T
	helm testenv.Helm
	dir  string
	env  []string
}

func onEachHelm(t *testing.T, test func(m *machine)) {
	run := func(t *testing.T, helms []testenv.Helm) {
		for _, helm := range helms {
			t.Run(helm.String(), func(t *testing.T) { test(newMachine(t, helm)) })
		}
	}
	run(t, testenv.Helms(t))
	t.Run("oldest", func(t *testing.T) { run(t, testenv.OldestHelms(t)) })
}

func newMachine(t *testing.T, helm testenv.Helm) *machine {
	// The space and the quote catch a path that is pasted into a shell string.
	home := "o'neil user"
	if helm.Oldest && helm.Major == 3 {
		home = "o'neil" // it can run no plugin from a path with a space
	}
	m := &machine{T: t, helm: helm, dir: filepath.Join(t.TempDir(), home)}
	var err error
	m.env, err = testenv.Isolate(m.dir, filepath.Dir(helm.Path), m.path("bin"))
	m.must(err)
	m.env = append(m.env, testenv.Cluster(t).Env())
	m.must(os.Mkdir(m.path("bin"), 0o755))
	m.must(os.CopyFS(m.path("chart"), os.DirFS("testdata/chart")))
	return m
}

func (m *machine) path(elements ...string) string {
	return filepath.Join(m.dir, filepath.Join(elements...))
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

// goSettings share our caches with a machine, so that it builds quickly and offline.
var goSettings = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
})

func (m *machine) addGo() {
	m.Helper()
	out, err := goSettings()
	m.must(err)
	values := strings.Split(string(out), "\n")
	m.must(os.Symlink(filepath.Join(values[0], "bin", "go"), m.path("bin", "go")))
	m.env = append(m.env, "GOCACHE="+values[1], "GOMODCACHE="+values[2], "GOPROXY=off")
	// Go's telemetry would write to the home folder after the test has ended.
	m.run("go", "telemetry", "off")
}

// try runs a command line that is looked up on the machine's PATH, not ours.
func (m *machine) try(args ...string) (string, error) {
	cmd := exec.CommandContext(m.Context(), "env", args...)
	cmd.Dir, cmd.Env = m.dir, m.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%q: %w\n%s", args, err, out)
	}
	return string(out), err
}

func (m *machine) run(args ...string) string {
	m.Helper()
	out, err := m.try(args...)
	m.must(err)
	return out
}

func (m *machine) expect(want string, args ...string) {
	m.Helper()
	if out := m.run(args...); !strings.Contains(out, want) {
		m.Errorf("%q printed no %q:\n%s", args, want, out)
	}
}

// expectStamp runs a command line that renders the chart, with a label in the environment.
func (m *machine) expectStamp(args ...string) {
	m.Helper()
	m.expect("\n  labels:\n    team: payments\n", append([]string{"HELM_STAMP_ADD_LABEL_TEAM=team=payments"}, args...)...)
}
