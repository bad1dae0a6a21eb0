//go:build unix

package install_test

import (
	"errors"
	"io"
	"io/fs"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// checkout commits a copy of the working tree, so that the tests see edits that
// are not committed yet and the hooks write nothing here.
func (m *machine) checkout() string {
	m.Helper()
	root, err := testenv.Root()
	m.must(err)
	list := exec.Command(testenv.Tool(m, "git"), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	list.Dir = root
	names, err := list.Output()
	if _, statErr := os.Stat(filepath.Join(root, ".git")); err != nil && statErr != nil {
		m.Skip("the install tests need a git checkout")
	}
	m.must(err)

	dir := m.path("src", "helm-stamp")
	for name := range strings.SplitSeq(strings.TrimSuffix(string(names), "\x00"), "\x00") {
		if err := copyFile(filepath.Join(root, name), filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			m.must(err)
		}
	}
	m.run("git", "init", "--initial-branch=main", dir)
	m.commit(dir)
	return dir
}

func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, data, info.Mode())
}

func (m *machine) commit(dir string) {
	m.Helper()
	m.run("git", "-C", dir, "add", "--all")
	m.run("git", "-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message=Test")
}

func (m *machine) version(checkout string) string {
	m.Helper()
	return strings.TrimSpace(m.run(filepath.Join(checkout, "scripts", "version")))
}

// serveGit returns a loopback URL to clone the checkout from.
func (m *machine) serveGit(checkout string) string {
	m.Helper()
	m.must(os.Symlink(filepath.Join(checkout, ".git"), checkout+".git"))
	server := httptest.NewServer(&cgi.Handler{
		Path: testenv.Tool(m, "git"),
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + filepath.Dir(checkout), "GIT_HTTP_EXPORT_ALL=1"},
		// It complains about Helm's probe for an archive. Real failures reach the client.
		Stderr: io.Discard,
	})
	m.Cleanup(server.Close)
	return server.URL + "/helm-stamp.git"
}

func TestPluginFromCheckout(t *testing.T) {
	onEachHelm(t, func(m *machine) {
		m.addGo()
		checkout := m.checkout()
		m.run("helm", "plugin", "install", checkout)
		m.expectWorkingPlugin("helm-stamp", m.version(checkout))
		m.uninstallPlugin()
		if changes := m.run("git", "-C", checkout, "status", "--porcelain"); changes != "" {
			m.Errorf("installing and uninstalling changed the checkout:\n%s", changes)
		}
	})
}

func TestPluginFromCheckoutWithoutGoSaysWhatToDo(t *testing.T) {
	onEachHelm(t, func(m *machine) {
		out, err := m.try("helm", "plugin", "install", m.checkout())
		if err == nil || !strings.Contains(out, "no Go on PATH") {
			m.Errorf("got error %v, want one that asks for Go:\n%s", err, out)
		}
		m.uninstallPlugin()
	})
}

func TestPluginFromGitURL(t *testing.T) {
	onEachHelm(t, func(m *machine) {
		m.addGo()
		checkout := m.checkout()
		m.installPlugin(m.serveGit(checkout))
		m.expectWorkingPlugin("helm-stamp.git", m.version(checkout))

		path := filepath.Join(checkout, "plugin.yaml")
		manifest, err := os.ReadFile(path)
		m.must(err)
		next := strings.Replace(string(manifest), "version: "+m.version(checkout), "version: 99.0.0", 1)
		m.must(os.WriteFile(path, []byte(next), 0o644))
		m.commit(checkout)
		m.run("helm", "plugin", "update", "stamp")
		m.expectWorkingPlugin("helm-stamp.git", "99.0.0")
		m.uninstallPlugin()
	})
}

func TestGoInstallFromClone(t *testing.T) {
	onEachHelm(t, func(m *machine) {
		m.addGo()
		m.run("git", "clone", "file://"+m.checkout(), "clone")
		// The flags are those of the other builds, whose cached packages they reuse.
		m.run("GOBIN="+m.path("bin"), "CGO_ENABLED=0", "go", "-C", "clone", "install", "-trimpath", "./cmd/helm-stamp")
		m.must(os.RemoveAll(m.path("clone")))
		m.expectWorkingBinary()
	})
}
