//go:build unix

package install_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// TestArchives packages once, then installs on machines that have no Go.
func TestArchives(t *testing.T) {
	builder := newMachine(t, testenv.Helms(t)[0])
	builder.addGo()
	builder.must(os.Symlink(testenv.Tool(t, "goreleaser"), builder.path("bin", "goreleaser")))
	checkout := builder.checkout()
	builder.run(filepath.Join(checkout, "scripts", "package"), "--host")

	dist, version := filepath.Join(checkout, "dist"), builder.version(checkout)
	nested := fmt.Sprintf("stamp-%s-%s-%s.tgz", version, runtime.GOOS, runtime.GOARCH)
	flat := "helm-" + nested

	files := http.FileServer(http.Dir(dist))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Helm 3 tells an archive from a git URL by this alone.
		w.Header().Set("Content-Type", "application/gzip")
		files.ServeHTTP(w, r)
	}))
	defer server.Close()

	t.Run("checksums", func(t *testing.T) {
		checksums, err := os.ReadFile(filepath.Join(dist, "checksums.txt"))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{flat, nested} {
			data, err := os.ReadFile(filepath.Join(dist, name))
			if err != nil {
				t.Fatal(err)
			}
			if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name); !strings.Contains(string(checksums), want) {
				t.Errorf("checksums.txt lacks %q:\n%s", want, checksums)
			}
		}
	})

	t.Run("plugin from a URL, twice", func(t *testing.T) {
		onEachHelm(t, func(m *machine) {
			for range 2 {
				m.installPlugin(server.URL + "/" + flat)
				m.expectWorkingPlugin("helm-stamp", version)
				m.uninstallPlugin()
			}
		})
	})

	t.Run("plugin from a downloaded file", func(t *testing.T) {
		onEachHelm(t, func(m *machine) {
			source := filepath.Join(dist, nested)
			if m.helm.Major == 3 {
				m.run("tar", "-xzf", source)
				source = "./stamp"
			}
			m.installPlugin(source)
			m.expectWorkingPlugin("stamp", version)
			m.uninstallPlugin()
		})
	})

	t.Run("plain binary", func(t *testing.T) {
		onEachHelm(t, func(m *machine) {
			m.run("tar", "-xzf", filepath.Join(dist, flat), "-C", "bin", "helm-stamp")
			m.expect("helm-stamp "+version+"\n", "helm-stamp", "--version")
			m.expectWorkingBinary()
		})
	})

	t.Run("uninstalling spares folders that setup did not make", func(t *testing.T) {
		onEachHelm(t, func(m *machine) {
			m.installPlugin(server.URL + "/" + flat)
			for _, name := range []string{"stamp-diff", "stamp-renderer"} {
				m.must(os.Mkdir(filepath.Join(testenv.PluginsDir(m.dir), name), 0o755))
			}
			m.run("helm", "plugin", "uninstall", "stamp")
			m.expectPlugins("stamp-diff stamp-renderer")
		})
	})
}
