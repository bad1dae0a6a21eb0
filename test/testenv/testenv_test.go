package testenv_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// outcome records how testenv would have ended a test.
type outcome struct{ ended string }

func (*outcome) Helper()                 {}
func (o *outcome) Skipf(string, ...any)  { o.ended = "skip" }
func (o *outcome) Fatalf(string, ...any) { o.ended = "failure" }

func TestMissingToolFailsOnlyUnderCI(t *testing.T) {
	for ci, want := range map[string]string{"": "skip", "true": "failure"} {
		t.Setenv("CI", ci)
		var got outcome
		testenv.Tool(&got, "no-such-program")
		if got.ended != want {
			t.Errorf("CI=%q: got %q, want a %s", ci, got.ended, want)
		}
	}
}

func TestIsolatedHelmKeepsToItsFolder(t *testing.T) {
	t.Setenv("HELM_NAMESPACE", "inherited")
	for _, helm := range testenv.Helms(t) {
		dir := t.TempDir()
		out, err := runHelm(t, dir, helm, "env")
		if err != nil {
			t.Fatalf("%s env: %v\n%s", helm, err, out)
		}
		for line := range strings.Lines(out) {
			name, value, _ := strings.Cut(line, `="`)
			if name != "HELM_BIN" && filepath.IsAbs(value) && !strings.HasPrefix(value, dir) || strings.Contains(value, "inherited") {
				t.Errorf("%s sees the user's setting %s", helm, line)
			}
		}
	}
}

func TestClusterTellsItsUsersApart(t *testing.T) {
	cluster := testenv.Cluster(t)
	cluster.Do(t, http.MethodPost, "/api/v1/namespaces", []byte("metadata: {generateName: books-}"))
	if got := cluster.Get(t, "/api/v1/namespaces"); !strings.Contains(string(got), `"name":"books-`) {
		t.Errorf("the new namespace is not listed: %s", got)
	}
	for _, helm := range testenv.Helms(t) {
		list := func(context string) (string, error) {
			return runHelm(t, t.TempDir(), helm, "list", "--kubeconfig", cluster.Kubeconfig, "--kube-context", context)
		}
		if out, err := list(cluster.Context); err != nil {
			t.Errorf("%s list as the administrator: %v\n%s", helm, err, out)
		}
		if out, err := list(cluster.ForbiddenContext); err == nil || !strings.Contains(out, "forbidden") {
			t.Errorf("%s list without rights: got %v, want a refusal\n%s", helm, err, out)
		}
	}
}

func runHelm(t *testing.T, dir string, helm testenv.Helm, args ...string) (string, error) {
	t.Helper()
	env, err := testenv.Isolate(dir, filepath.Dir(helm.Path))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), helm.Path, args...)
	cmd.Env = env
	out, err := cmd.CombinedOutput()
	return string(out), err
}
