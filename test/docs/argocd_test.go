package docs

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"text/template"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/helm-stamp/helm-stamp/internal/yamltest"
	"github.com/helm-stamp/helm-stamp/test/testenv"
)

const deploy = root + "deploy/argocd/"

func unmarshal[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

type pluginFile struct {
	Metadata struct{ Name string }
	Spec     struct {
		Generate   struct{ Command []string }
		Parameters struct {
			Static []struct{ Name, CollectionType string }
		}
	}
}

// This does what Argo CD would: it fills in the ApplicationSet and runs the plugin's command.
func TestApplicationSetRunsThePlugin(t *testing.T) {
	var filled bytes.Buffer
	cluster := unmarshal[yamltest.Object](t, `{nameNormalized: eu, server: x, metadata: {annotations: {example.com/currency: CHF, example.com/region: zurich}}}`)
	if err := template.Must(template.New("").Option("missingkey=error").Parse(read(t, deploy+"applicationset.yaml"))).Execute(&filled, cluster); err != nil {
		t.Fatal(err)
	}
	source := unmarshal[struct {
		Spec struct {
			Template struct {
				Spec struct {
					Source struct {
						Path   string
						Plugin struct {
							Name       string
							Parameters json.RawMessage
						}
					}
				}
			}
		}
	}](t, filled.String()).Spec.Template.Spec.Source
	plugin := unmarshal[pluginFile](t, read(t, deploy+"config-management-plugin.yaml"))
	if source.Plugin.Name != plugin.Metadata.Name {
		t.Errorf("the ApplicationSet names plugin %q", source.Plugin.Name)
	}
	var announced []string
	for _, p := range plugin.Spec.Parameters.Static {
		value := map[string]string{"releaseName": `"r"`, "values": `"currency: JPY"`, "valueFiles": `["values.yaml"]`}[p.Name]
		if p.CollectionType == "map" {
			value = `{"a": "b"}`
		}
		announced = append(announced, `{"name": "`+p.Name+`", "`+p.CollectionType+`": `+value+`}`)
	}
	for _, helm := range testenv.Helms(t) {
		for parameters, want := range map[string]string{
			string(source.Plugin.Parameters):         "(?s)name: ledger\n.*region: zurich.*team: payments.*currency: CHF",
			"[" + strings.Join(announced, ",") + "]": "(?s)name: r\n.*currency: JPY",
		} {
			env := append(testenv.Environ(t.TempDir(), helm), "KUBE_VERSION=1.34", "ARGOCD_APP_NAME=ledger-eu", "ARGOCD_APP_SOURCE_PATH="+source.Path, "ARGOCD_APP_PARAMETERS="+parameters)
			out := sh(t, env, filepath.Join(root, "testdata/sample", source.Path), `"$@"`, plugin.Spec.Generate.Command...)
			if !regexp.MustCompile(want).MatchString(out) {
				t.Errorf("%s, %s:\n%s", helm, parameters, out)
			}
		}
	}
}

func TestSidecar(t *testing.T) {
	var patch appsv1.Deployment
	if err := yaml.UnmarshalStrict([]byte(read(t, deploy+"repo-server-patch.yaml")), &patch); err != nil {
		t.Fatal(err)
	}
	if user := patch.Spec.Template.Spec.Containers[0].SecurityContext.RunAsUser; *user != 999 {
		t.Errorf("the sidecar runs as %d", *user)
	}
	dockerfile := read(t, deploy+"Dockerfile")
	find := func(pattern string) string {
		match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(dockerfile)
		if match == nil {
			t.Fatalf("the Dockerfile has no %s", pattern)
		}
		return match[1]
	}
	find(`^USER (999)$`)
	for file, want := range map[string]string{
		find(`^COPY (\S+) /home/argocd/cmp-server/config/plugin.yaml$`): "kind: ConfigManagementPlugin",
		find(`^RUN go install .* (\./\S+)$`) + "/main.go":               "package main",
		"go.mod":        "\ngo " + find(`^FROM golang:(\S+)`),
		"scripts/tools": find(`cmd/helm@(\S+)`),
	} {
		if !strings.Contains(read(t, root+file), want) {
			t.Errorf("%s lacks %q", file, want)
		}
	}
}
