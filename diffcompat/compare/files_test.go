package compare_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

func rendered(value string) string {
	return "---\n# Source: c/templates/a.yaml\n" + configMap("x: " + value + "\n")[4:]
}

// folder writes files, given as names and contents in turn, and reads them back.
func folder(t *testing.T, files ...string) []compare.File {
	t.Helper()
	root := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	read, err := compare.ReadFiles(root)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// release renders a ConfigMap that does not say where it is, and a Service whose metadata does.
func release(metadata, value string) string {
	return rendered(value) + "---\n# Source: c/templates/b.yaml\n" + object("Service", "b", "  "+metadata+"\n")[4:]
}

func stream(text string) []compare.File { return []compare.File{{Data: []byte(text)}} }

func TestFiles(t *testing.T) {
	const title = ", a, ConfigMap (v1) has changed:\n"
	const oneToTwo, twoToOne = "- x: 1\n+ x: 2\n", "- x: 2\n+ x: 1\n"
	const template = "/c/templates/a.yaml"
	for name, c := range map[string]struct {
		old, next []compare.File
		want      string
	}{
		"two checkouts, whose releases swap their values": {
			old:  folder(t, "helmfile-0123abcd-one"+template, rendered("1"), "helmfile-0123abcd-two"+template, rendered("2")),
			next: folder(t, "helmfile-99ff00aa-one"+template, rendered("2"), "helmfile-99ff00aa-two"+template, rendered("1")),
			want: title + "# release: one\n" + oneToTwo + title + "# release: two\n" + twoToOne,
		},
		"the same swap in one stream": {
			old: stream(rendered("1") + rendered("2")), next: stream(rendered("2") + rendered("1")),
			want: title + oneToTwo + title + twoToOne,
		},
		"namespaces": {
			old:  stream(configMap("  namespace: p\nx: 1\n") + configMap("  namespace: q\nx: 1\n")),
			next: stream(configMap("  namespace: q\nx: 2\n") + configMap("  namespace: p\nx: 1\n")),
			want: "q" + title + oneToTwo,
		},
		"release labels": {
			old:  stream(configMap("  labels: {release: p}\n") + configMap("  labels: {release: q}\n")),
			next: stream(configMap("  labels: {release: q}\n") + configMap("  labels: {release: p}\n")),
		},
		"releases that only a label tells apart": {
			old:  stream(configMap("  labels: {release: p}\nx: 1\n") + configMap("  labels: {release: q}\nx: 1\n")),
			next: stream(configMap("  labels: {release: p}\nx: 1\n") + configMap("  labels: {release: q}\nx: 2\n")),
			want: title + "# release: q\n" + oneToTwo,
		},
		"reordered releases in two namespaces": {
			old:  stream(release("namespace: p", "1") + release("namespace: q", "1")),
			next: stream(release("namespace: q", "2") + release("namespace: p", "1")),
			want: "q" + title + oneToTwo,
		},
		"reordered releases whose other objects have a label": {
			old:  stream(release("labels: {release: p}", "1") + release("labels: {release: q}", "1")),
			next: stream(release("labels: {release: q}", "2") + release("labels: {release: p}", "1")),
			want: title + "# release: q\n" + oneToTwo,
		},
		"a stream and a folder": {old: stream(rendered("1")), next: folder(t, "one"+template, rendered("2")), want: title + oneToTwo},
		"a moved object":        {old: folder(t, "a.yaml", configMap("")), next: folder(t, "b/c.YML", configMap(""))},
		"other files":           {old: stream("---\n"), next: folder(t, "README.md", "# hello", ".git/x.yaml", "no object", "c/templates/NOTES.txt", "hello")},
		"a template named .tpl": {
			old: folder(t, "c/templates/a.tpl", rendered("1")), next: folder(t, "c/templates/a.tpl", rendered("2")), want: title + oneToTwo,
		},
		"a kept object": {old: stream(configMap("  annotations: {helm.sh/resource-policy: keep}\n"))},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := compare.Files(c.old, c.next, compare.Options{})
			if err != nil {
				t.Fatal(err)
			}
			expect(t, strings.ReplaceAll(written(t, result, changesOnly), "...\n", ""), c.want)
		})
	}
}

func TestFilesTellReleasesApart(t *testing.T) {
	result, err := compare.Files(folder(t, "one/c/templates/a.yaml", rendered("1")), folder(t, "two/c/templates/a.yaml", rendered("1")), compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, written(t, result, markdown), "1 to add, 0 to change, 1 to remove", "`one: ConfigMap/a`", "two: ConfigMap/a")
}

func TestFilesSeeAReleaseMove(t *testing.T) {
	old := stream(release("namespace: p", "1") + release("namespace: q", "1"))
	next := stream(release("namespace: q", "1") + release("namespace: r", "1"))
	result, err := compare.Files(old, next, compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, written(t, result, markdown), "2 to add, 0 to change, 2 to remove", "- `ConfigMap/a (p)`", "<code>ConfigMap/a (r)")
}

func TestFilesWarnOfTwoEmptyRenders(t *testing.T) {
	result, err := compare.Files(stream(""), folder(t), compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, written(t, result, markdown), "both renders are empty", "!no changes")
}

func TestFilesNameTheBadFile(t *testing.T) {
	bad := folder(t, "sub/values.yaml", "replicas: 2\n")
	_, err := compare.Files(bad, bad, compare.Options{})
	if err == nil || !strings.HasPrefix(err.Error(), "reading the old manifests: sub/values.yaml: line 1: not a Kubernetes object") {
		t.Errorf("got %v", err)
	}
}
