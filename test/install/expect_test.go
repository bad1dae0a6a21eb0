//go:build unix

package install_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// installPlugin installs from a source that Helm 4 would want a signature for.
func (m *machine) installPlugin(source string) {
	m.Helper()
	args := []string{"helm", "plugin", "install", source}
	if m.helm.Major >= 4 {
		args = append(args, "--verify=false")
	}
	m.run(args...)
}

// expectWorkingPlugin uses the plugin in the given folder in every way, which
// also registers all that uninstalling has to remove.
func (m *machine) expectWorkingPlugin(folder, version string) {
	m.Helper()
	m.expect("helm-stamp "+version+"\n", "helm", "stamp", "--version")
	m.expectStamp("helm", "stamp", "template", "demo", "chart")
	m.expect("doctor", "helm", "__complete", "stamp", "doc")

	renderer := filepath.Join(testenv.PluginsDir(m.dir), folder, "bin", "helm-stamp")
	if m.helm.Major >= 4 {
		m.run("helm", "stamp", "setup")
		renderer = "stamp-renderer"
	}
	m.expectStamp("helm", "template", "demo", "chart", "--post-renderer", renderer, "--show-only", "templates/settings.yaml")

	m.run("helm", "stamp", "setup", "--diff")
	m.expect("\ndiff ", "helm", "plugin", "list")
	m.expectDeployAndDiff()
}

// expectDeployAndDiff takes a stamped release through its life, with "helm stamp" and our "helm diff".
func (m *machine) expectDeployAndDiff() {
	m.Helper()
	release := []string{"demo", "chart", "--namespace=install-" + m.helm.String()}
	helm := func(args ...string) []string { return slices.Concat([]string{"helm"}, args, release) }
	m.run(helm("stamp", "upgrade", "--install", "--create-namespace", "--add-label=team=payments")...)
	m.expect("team: payments", "helm", "get", "manifest", "demo", release[2])
	m.run(helm("diff", "upgrade", "--detailed-exitcode", "--add-label=team=payments")...)
	m.expect("+     team: books", helm("diff", "upgrade", "--no-color", "--add-label=team=books")...)
	m.run("helm", "uninstall", "demo", release[2])
}

// expectWorkingBinary uses the helm-stamp on PATH as a wrapper and as a post-renderer.
func (m *machine) expectWorkingBinary() {
	m.Helper()
	m.expectStamp("helm-stamp", "template", "demo", "chart")

	renderer := "helm-stamp"
	if m.helm.Major >= 4 {
		m.run("helm-stamp", "setup")
		renderer = "stamp-renderer"
	}
	m.expectStamp("helm", "template", "demo", "chart", "--post-renderer", renderer)
	m.run("helm-stamp", "setup", "--remove")
	m.expectPlugins("")
}

// uninstallPlugin expects uninstalling to leave nothing behind.
func (m *machine) uninstallPlugin() {
	m.Helper()
	m.run("helm", "plugin", "uninstall", "stamp")
	m.expectPlugins("")
}

// expectPlugins compares the names in Helm's plugins folder.
func (m *machine) expectPlugins(want string) {
	m.Helper()
	entries, err := os.ReadDir(testenv.PluginsDir(m.dir))
	m.must(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != want {
		m.Errorf("the plugins folder holds %q, want %q", got, want)
	}
}
