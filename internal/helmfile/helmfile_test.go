package helmfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/helm"
)

func makeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestFileOption(t *testing.T) {
	for line, want := range map[string]string{
		"helmfile -f a sync":     "a",
		"helmfile sync --file a": "a",
		"helmfile --file=a sync": "a",
		"helmfile -fa sync":      "a",
		"helmfile sync --force":  "from-env",
	} {
		if got := fileOption(strings.Fields(line), helm.Env{"HELMFILE_FILE_PATH=from-env"}); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestFolders(t *testing.T) {
	root := makeTree(t, map[string]string{"deploy/helmfile.d/a.yaml": "", "deploy/helmfile.yaml": "", "apps/a.yaml": ""})
	at := func(name string) string { return filepath.Join(root, name) }
	for _, c := range []struct {
		file, workingDir string
		want             []string
	}{
		{file: "deploy/helmfile.d", workingDir: root, want: []string{at("deploy/helmfile.d"), root}},
		{file: "deploy/helmfile.d", workingDir: at("apps"), want: []string{at("apps"), at("deploy/helmfile.d")}},
		{file: "deploy/helmfile.yaml", workingDir: at("apps"), want: []string{at("apps"), at("deploy")}},
		{file: "-", workingDir: at("apps"), want: []string{at("apps")}},
	} {
		for _, pwd := range []string{root, "", t.TempDir()} { // right, unset and stale
			if got := newRun(c.file, pwd, c.workingDir).Folders(); !slices.Equal(got, c.want) {
				t.Errorf("%s in %s, with PWD=%s: got %q", c.file, c.workingDir, pwd, got)
			}
		}
	}
}

func TestNestedFolders(t *testing.T) {
	root := makeTree(t, map[string]string{
		"helmfile.yaml":    "helmfiles: [envs/prod.yaml]",
		"envs/prod.yaml":   "helmfiles: [apps, one, apps/*.yaml, ../helmfile.yaml]",
		"envs/apps/a.yaml": "", "envs/apps/b.yaml": "", "envs/one/a.yaml": "",
	})
	envs := filepath.Join(root, "envs")
	if got := newRun("", root, envs).NestedFolders(); !slices.Equal(got, []string{filepath.Join(envs, "apps")}) {
		t.Errorf("in envs: got %q", got)
	}
	if got := newRun("", root, root).NestedFolders(); len(got) > 0 {
		t.Errorf("at the top: got %q", got)
	}
}

func TestSurvey(t *testing.T) {
	const releases = "releases:\n- {name: a, chart: c}\n"
	t.Chdir(makeTree(t, map[string]string{
		"helmfile.yaml.gotmpl": "helmBinary: {{ env \"H\" | default \"helm-stamp\" }}\r\n---\r\nhelmfiles:\r\n" +
			"{{ if true }}\r\n- apps/*.yaml\r\n{{ end }}\r\n- path: envs/{{ .Environment.Name }}.yaml\r\n",
		"base.yaml":       "helmBinary: /usr/bin/helm-stamp\n",
		"apps/own.yaml":   "helmBinary: helm-stamp\n" + releases,
		"apps/based.yaml": "bases: [../base.yaml]\n---\n" + releases,
		"apps/plain.yaml": releases,
		"envs/prod.yaml":  "helmBinary: helm\n" + releases,
		"unrelated.yaml":  releases,
	}))
	_, missed := Survey(".")
	if want := []string{filepath.FromSlash("apps/plain.yaml"), filepath.FromSlash("envs/prod.yaml")}; !slices.Equal(missed, want) {
		t.Errorf("got %q, want %q", missed, want)
	}
}
