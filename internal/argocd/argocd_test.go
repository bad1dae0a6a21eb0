package argocd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/helm"
)

// tempTree returns a folder that holds files, with its links resolved.
func tempTree(t *testing.T, files map[string]string) string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		file := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		content = strings.ReplaceAll(content, "TOP", filepath.ToSlash(top))
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func TestLocate(t *testing.T) {
	tests := []struct{ dir, sourcePath, root, prefix string }{
		{"id/apps/eu/c", "apps/eu/c", "id", ""},
		{"id/apps/eu/c", "./apps/eu/c/", "id", ""},
		{"id", ".", "id", ""},
		{"id/eu/c", "apps/eu/c", "id", "apps"},
		{"id/c", "apps/eu/c", "id", "apps/eu"},
		{"_cmp_server/id", "apps/eu/c", "_cmp_server/id", "apps/eu/c"},
		{"elsewhere", "apps/eu/c", "elsewhere", ""},
	}
	for _, test := range tests {
		top := tempTree(t, map[string]string{test.dir + "/Chart.yaml": ""})
		got := locate(filepath.Join(top, test.dir), test.sourcePath)
		if got.root != filepath.Join(top, test.root) || got.prefix != test.prefix {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestSubstitute(t *testing.T) {
	env := helm.Env{"ARGOCD_APP_NAME=shop", "ARGOCD_ENV_TEXT=$ARGOCD_APP_NAME", "KUBE_VERSION=1.34", "TOKEN=hunter2"}
	for text, want := range map[string]string{
		"$ARGOCD_APP_NAME-${KUBE_VERSION}": "shop-1.34",
		"$$ARGOCD_APP_NAME":                "$ARGOCD_APP_NAME",
		"$ARGOCD_ENV_TEXT":                 "$ARGOCD_APP_NAME",
		"$TOKEN ${TOKEN} $2a$10$ ${":       "$TOKEN ${TOKEN} $2a$10$ ${",
	} {
		got, err := substitute(text, env)
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
	if _, err := substitute("$ARGOCD_ENV_MISSING", env); err == nil {
		t.Error("a build variable that is not set passed")
	}
}

func TestFindValueFiles(t *testing.T) {
	top := tempTree(t, map[string]string{
		"id/c/env/a.yaml": "", "id/c/env/b.yaml": "", "id/c/env/deep/c.yaml": "", "id/c/[x].yaml": "", "id/shared.yaml": "", "outside/o.yaml": "",
	})
	if err := os.Symlink(filepath.Join(top, "outside"), filepath.Join(top, "id", "link")); err != nil {
		t.Fatal(err)
	}
	tests := []struct{ prefix, entries, want string }{
		{"", "env/*.yaml", "a.yaml b.yaml"},
		{"", "env/**/*.yaml", "a.yaml b.yaml c.yaml"},
		{"", "env/*.yaml env/a.yaml env/?.yaml", "b.yaml a.yaml"},
		{"", "/*.yaml [x].yaml", "shared.yaml [x].yaml"},
		{"", "none/*.yaml", "none/*.yaml matches no file"},
		{"", "/link/*.yaml", "/link/*.yaml matches no file"},
		{"", "../../outside/*.yaml", "../../outside/*.yaml leads outside the repository"},
		{"apps", "/apps/shared.yaml /apps/c/env/a*", "shared.yaml a.yaml"},
		{"apps", "/shared.yaml", "/shared.yaml leads outside the repository's folder apps, which is all that Argo CD sent; if it is in the repository, add it to manifest-generate-paths"},
	}
	for _, test := range tests {
		r := repository{root: filepath.Join(top, "id"), dir: filepath.Join(top, "id", "c"), prefix: test.prefix}
		files, err := r.findValueFiles(strings.Fields(test.entries))
		for i, file := range files {
			files[i] = filepath.Base(file)
		}
		got := strings.Join(files, " ")
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.entries, got, test.want)
		}
	}
}

func TestSchemaReferences(t *testing.T) {
	const draft4, draft7 = `"$schema": "http://json-schema.org/draft-04/schema#"`, `"$schema": "http://json-schema.org/draft-07/schema#"`
	const secret = `"file://TOP/secret.json"`
	allowed := []string{
		`{` + draft7 + `, "$id": "https://example.com/s.json", "properties": {"a": {"$ref": "#/definitions/a"}, "$ref": {"type": "string"}}}`,
		`{"properties": {"a": {"$ref": "values.schema.json#/$defs/a"}}}`,
		`{"$id": "https://example.com/s.json", "items": {"$ref": "part.json"}, "$defs": {"part": {"$id": "part.json"}}}`,
		`{"$ref": "urn:example:a"}`,
		`{"$ref": "file://TOP/repo/loop.json"}`,
		`not JSON`,
	}
	refused := []string{
		`{"$ref": ` + secret + `}`,
		"\ufeff" + `{"maximum": 1e999, "\u0024ref": ` + secret + `} and more`,
		`{"$ref": "TOP/secret.json"}`,
		`{"$ref": "FILE://TOP/repo/%2e%2e/secret.json"}`,
		`{"$ref": "file://TOP/repo/onward.json"}`,
		`{"$ref": "https://example.com/s.json"}`,
		`{"$schema": ` + secret + `}`,
		`{"$schema": ` + secret + `, "$id": ` + secret + `}`,
		`{"allOf": [{"$dynamicRef": ` + secret + `}]}`,
		`{"$recursiveRef": ` + secret + `}`,
		`{"$id": "file://TOP/", "items": {"$ref": "secret.json"}}`,
		`{` + draft4 + `, "id": "file://TOP/", "items": {"$ref": "values.schema.json"}}`,
		`{"$ref": "#/default", "default": {"$ref": ` + secret + `}}`,
		`{"$ref": "#/definitions", "definitions": {"$ref": ` + secret + `}}`,
		// In each of these, some Helm passes over the $id and loads the file.
		`{"$ref": ` + secret + `, "default": {"$id": ` + secret + `}}`,
		`{"items": {"$ref": ` + secret + `}, "definitions": {"a": {"$id": "file://TOP/secret.json#a"}}}`,
		`{"items": {"$ref": ` + secret + `}, "definitions": {"a": {"$id": ` + secret + `, "id": "#a"}}}`,
		`{` + draft7 + `, "$id": ` + secret + `, "$ref": ` + secret + `}`,
		`{` + draft7 + `, "items": {"$ref": ` + secret + `}, "$defs": {"a": {"$id": ` + secret + `}}}`,
		`{` + draft4 + `, "$id": ` + secret + `, "items": {"$ref": ` + secret + `}}`,
	}
	check := func(name, schema string) error {
		top := tempTree(t, map[string]string{
			"secret.json":      `"hunter2"`,
			"repo/loop.json":   `{"items": {"$ref": "file://TOP/repo/loop.json"}}`,
			"repo/onward.json": `{"$ref": "../secret.json"}`,
			"repo/c/" + name:   schema,
		})
		return repository{root: filepath.Join(top, "repo"), dir: filepath.Join(top, "repo", "c")}.checkSchemas()
	}
	for _, name := range []string{schemaFile, "charts/a/charts/b/" + schemaFile} {
		for _, schema := range allowed {
			if err := check(name, schema); err != nil {
				t.Errorf("%s: %v", schema, err)
			}
		}
		for _, schema := range refused {
			message := fmt.Sprint(check(name, schema))
			if !strings.HasPrefix(message, name) || !strings.Contains(message, "outside the repository") {
				t.Errorf("%s: got %s", schema, message)
			}
		}
	}
}
