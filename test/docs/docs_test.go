// Package docs runs the examples in the README, the docs and deploy/.
package docs

import (
	"iter"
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

// fileName returns the file that a block's first line names, if any.
func fileName(block string) string {
	found := regexp.MustCompile(`^# (\S+\.(?:ya?ml|gotmpl))\n`).FindStringSubmatch(block)
	if found == nil {
		return ""
	}
	return found[1]
}

// checkRules loads a rules file, with stand-ins for the files that the docs mention.
func checkRules(text string) error {
	files := map[string]string{
		"helm-stamp.yaml":     text,
		"api.yaml":            "spec: {}",
		"ingress.yaml":        "[]",
		"network-policy.yaml": "{apiVersion: v1, kind: A, metadata: {name: a}}",
	}
	loader := postrender.Loader{
		Release:   "shop",
		Namespace: "prod",
		ReadFile:  func(path string) ([]byte, error) { return []byte(files[filepath.Base(path)]), nil },
	}
	rules, err := loader.Load("helm-stamp.yaml")
	if err != nil {
		return err
	}
	_, err = postrender.New(rules, postrender.Options{Release: "shop", LookupEnv: func(string) (string, bool) { return "", false }})
	return err
}

func TestRulesExamplesLoad(t *testing.T) {
	loaded := 0
	for _, page := range pages() {
		for _, block := range blocks(read(t, page), "yaml") {
			if name := fileName(block[2]); name != "" && name != "helm-stamp.yaml" {
				continue
			}
			loaded++
			if err := checkRules(block[2]); err != nil {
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
		prose := regexp.MustCompile("(?ms)^```.*?^```$").ReplaceAllString(read(t, page), "")
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)#?([\w-]*)\)`).FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			text := strings.ReplaceAll(strings.ToLower(read(t, target)), "-", " ")
			heading := "# " + strings.ReplaceAll(link[2], "-", " ") + "\n"
			if link[2] != "" && !strings.Contains(text, heading) {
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
				for command, want := range transcript(block[2]) {
					if strings.HasPrefix(command, "go ") {
						checkPrints(t, os.Environ(), root, command, want)
					} else {
						checkPrints(t, env, root+"testdata/sample", command, want)
					}
				}
			}
		})
	}
}

// The page's files are written, and then its commands run in order.
func TestPolicyPage(t *testing.T) {
	testenv.Tool(t, "helmfile")
	page := read(t, root+"docs/policy.md")
	variable := strings.TrimSpace(strings.TrimPrefix(blocks(page, "sh")[0][2], "export "))
	for _, helm := range testenv.Helms(t) {
		t.Run(helm.String(), func(t *testing.T) {
			dir := t.TempDir()
			env := append(testenv.Environ(t.TempDir(), helm), testenv.Cluster(t).Env(), variable)
			for _, block := range blocks(page, "yaml") {
				sh(t, env, dir, `mkdir -p "$(dirname "$1")" && printf %s "$2" >"$1"`, fileName(block[2]), block[2])
			}
			t.Cleanup(func() { sh(t, env, dir, "helmfile -e staging destroy") })
			for _, block := range blocks(page, "console") {
				for command, want := range transcript(block[2]) {
					checkPrints(t, env, dir, command, want)
				}
			}
		})
	}
}

// transcript yields each command of a console block, and what it prints.
func transcript(block string) iter.Seq2[string, string] {
	return func(yield func(command, output string) bool) {
		for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
			command, output, _ := strings.Cut(step, "\n")
			if !yield(command, output) {
				return
			}
		}
	}
}

func checkPrints(t *testing.T, env []string, dir, command, want string) {
	t.Helper()
	if got := sh(t, env, dir, command); strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("%s printed:\n%s", command, got)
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
