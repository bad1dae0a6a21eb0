package testenv

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Environ returns an environment that inherits nothing and keeps all state under
// dir. PATH has that helm, helm-stamp, helmfile, kustomize and the system's basics.
// KUBECONFIG names [DownServer]: append APIServer.Env to reach the cluster.
//
// It panics if helm-stamp can't be built or dir can't be written.
func Environ(dir string, helm Helm) []string {
	binary, err := BuildBinary()
	if err != nil {
		panic(err)
	}
	env, err := Isolate(dir, filepath.Dir(helm.Path), filepath.Dir(binary))
	if err != nil {
		panic(err)
	}
	return env
}

// PluginsDir returns HELM_PLUGINS of an environment that is kept under dir.
func PluginsDir(dir string) string { return filepath.Join(dir, "helm", "data", "plugins") }

// Isolate is Environ with the given folders on PATH in place of helm and helm-stamp.
func Isolate(dir string, path ...string) ([]string, error) {
	common, err := commonPrograms()
	if err != nil {
		return nil, err
	}
	env := []string{
		"PATH=" + strings.Join(append(path[:len(path):len(path)], common), string(os.PathListSeparator)),
		"KUBECONFIG=" + filepath.Join(dir, "kubeconfig"),
		"HELMFILE_UPGRADE_NOTICE_DISABLED=1",
		"GIT_CONFIG_NOSYSTEM=1",
		// Otherwise git may still be writing in the background when dir is removed.
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
	}
	for _, folder := range []struct{ variable, path string }{
		{"HOME", filepath.Join(dir, "home")},
		{"TMPDIR", filepath.Join(dir, "tmp")},
		{"HELM_CACHE_HOME", filepath.Join(dir, "helm", "cache")},
		{"HELM_CONFIG_HOME", filepath.Join(dir, "helm", "config")},
		{"HELM_DATA_HOME", filepath.Join(dir, "helm", "data")},
		{"HELM_PLUGINS", PluginsDir(dir)},
	} {
		if err := os.MkdirAll(folder.path, 0o755); err != nil {
			return nil, err
		}
		env = append(env, folder.variable+"="+folder.path)
	}
	kubeconfig := fmt.Appendf(nil, downKubeconfigFormat, DownServer())
	return env, os.WriteFile(filepath.Join(dir, "kubeconfig"), kubeconfig, 0o600)
}

// Without a kubeconfig, Helm would try a default address, which may be someone's cluster.
const downKubeconfigFormat = `apiVersion: v1
kind: Config
current-context: down
clusters: [{name: down, cluster: {server: %q}}]
contexts: [{name: down, context: {cluster: down}}]
`

// DownServer returns the URL of a server on loopback that answers every request with an error.
func DownServer() string { return downServer() }

var downServer = sync.OnceValue(func() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this test has no cluster", http.StatusServiceUnavailable)
	}))
	onCleanup(server.Close)
	return server.URL
})

// The system's own folders stay off PATH, because they may hold another helm, or Go.
const commonNames = `helmfile kustomize
	awk basename bash cat chmod cmp cp cut date diff dirname echo env false find git grep gzip
	head kill ln ls mkdir mkfifo mktemp mv printenv printf pwd readlink rm rmdir sed sh sleep sort tail tar tee
	test touch tr true uname uniq wc xargs`

// commonPrograms returns a folder of links to those of commonNames that are installed.
var commonPrograms = sync.OnceValues(func() (string, error) {
	dir, err := TempDir()
	if err != nil {
		return "", err
	}
	for name := range strings.FieldsSeq(commonNames) {
		path, err := FindTool(name)
		if errors.Is(err, ErrMissing) {
			continue
		}
		if err != nil {
			return "", err
		}
		if err := os.Symlink(path, filepath.Join(dir, filepath.Base(path))); err != nil {
			return "", err
		}
	}
	return dir, nil
})
