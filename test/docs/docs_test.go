// Package docs runs the examples in the README, the docs and deploy/.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/postrender"
	"github.com/helm-stamp/helm-stamp/test/testenv"
)

const root = "../../"

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func pages() []string {
	top, _ := filepath.Glob(root + "*.md")
	docs, _ := filepath.Glob(root + "docs/*.md")
	return append(top, docs...)
}

// blocks returns the label after the language, and the text, of each fenced block.
func blocks(page, language string) [][]string {
	return regexp.MustCompile("(?ms)^```"+language+" ?(\\w*)\n(.*?)^```$").FindAllStringSubmatch(page, -1)
}

func TestRulesExamplesLoad(t *testing.T) {
	loaded := 0
	for _, page := range pages() {
		for _, block := range blocks(read(t, page), "yaml") {
			if regexp.MustCompile(`^# (helmfile|kustomization|stamp|values)\.yaml\n`).MatchString(block[2]) {
				continue
			}
			files := map[string]string{"helm-stamp.yaml": block[2], "api.yaml": "spec: {}", "ingress.yaml": "[]"}
			rules, err := postrender.Loader{ReadFile: func(path string) ([]byte, error) { return []byte(files[filepath.Base(path)]), nil }}.Load("helm-stamp.yaml")
			if err == nil {
				_, err = postrender.New(rules, postrender.Options{Release: "shop", LookupEnv: func(string) (string, bool) { return "", false }})
			}
			if loaded++; err != nil {
				t.Errorf("%s: %v\n%s", page, err, block[2])
			}
		}
	}
	if loaded < 10 {
		t.Errorf("found only %d examples", loaded)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)#?([\w-]*)\)`).FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if text := strings.ReplaceAll(strings.ToLower(read(t, target)), "-", " "); link[2] != "" && !strings.Contains(text, "# "+strings.ReplaceAll(link[2], "-", " ")+"\n") {
				t.Errorf("%s: no heading for %s", page, link[0])
			}
		}
	}
}

func TestREADMECommands(t *testing.T) {
	testenv.Tool(t, "helmfile")
	for _, helm := range testenv.Helms(t) {
		t.Run(helm.String(), func(t *testing.T) {
			home := t.TempDir()
			env := append(testenv.Environ(home, helm), testenv.Cluster(t).Env())
			plugin := filepath.Join(testenv.PluginsDir(home), "stamp")
			sh(t, env, root, `mkdir -p "$1/bin" && cp plugin.yaml "$1" && cp "$2" "$1/bin"`, plugin, testenv.Binary(t))
			t.Cleanup(func() { sh(t, env, root, "helm uninstall ledger -n books") })
			for _, block := range blocks(read(t, root+"README.md"), "console") {
				if block[1] != "" && block[1] != helm.String() {
					continue
				}
				for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
					command, want, _ := strings.Cut(step, "\n")
					env, dir := env, root+"testdata/sample"
					if strings.HasPrefix(command, "go ") {
						env, dir = os.Environ(), root
					}
					if got := sh(t, env, dir, command); strings.TrimSpace(got) != strings.TrimSpace(want) {
						t.Errorf("%s printed:\n%s", command, got)
					}
				}
			}
		})
	}
}

func sh(t *testing.T, env []string, dir, script string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("sh", slices.Concat([]string{"-c", script, "sh"}, args)...)
	cmd.Env, cmd.Dir, cmd.Stderr = env, dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return string(out)
}
