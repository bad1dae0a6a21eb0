package docs

import (
	"bytes"
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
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

type applicationSource struct {
	Path   string
	Plugin struct {
		Name       string
		Parameters json.RawMessage
	}
}

// sourceFor fills in the ApplicationSet as Argo CD would for a cluster. metadata is nil for the local one.
func sourceFor(t *testing.T, metadata yamltest.Object) applicationSource {
	t.Helper()
	cluster := yamltest.Object{"nameNormalized": "eu", "server": "x"}
	if metadata != nil {
		cluster["metadata"] = metadata
	}
	set, err := template.New("").Funcs(sprig.TxtFuncMap()).Option("missingkey=error").Parse(read(t, deploy+"applicationset.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var filled bytes.Buffer
	if err := set.Execute(&filled, cluster); err != nil {
		t.Fatal(err)
	}
	type application struct {
		Spec struct{ Source applicationSource }
	}
	type applicationSet struct {
		Spec struct{ Template application }
	}
	return unmarshal[applicationSet](t, filled.String()).Spec.Template.Spec.Source
}

func TestApplicationSetSuitsClustersWithoutAnnotations(t *testing.T) {
	for _, metadata := range []yamltest.Object{nil, {}, {"annotations": map[string]string{"other": "x"}}} {
		parameters := string(sourceFor(t, metadata).Plugin.Parameters)
		if !strings.Contains(parameters, `{"currency":"EUR"}`) || !strings.Contains(parameters, `{"region":"unknown"}`) {
			t.Errorf("for %v: %s", metadata, parameters)
		}
	}
}

// This does what Argo CD would: it fills in the ApplicationSet and runs the plugin's command.
func TestApplicationSetRunsThePlugin(t *testing.T) {
	source := sourceFor(t, yamltest.Object{"annotations": map[string]string{"example.com/currency": "CHF", "example.com/region": "zurich"}})
	plugin := unmarshal[pluginFile](t, read(t, deploy+"config-management-plugin.yaml"))
	if source.Plugin.Name != plugin.Metadata.Name {
		t.Errorf("the ApplicationSet names plugin %q", source.Plugin.Name)
	}
	var announced []string
	for _, p := range plugin.Spec.Parameters.Static {
		value := map[string]string{"releaseName": `"r"`, "skipSchemaValidation": `"true"`, "values": `"currency: JPY"`, "valueFiles": `["values.yaml"]`}[p.Name]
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

// The API server's own Pod Security admission judges the sidecar.
func TestSidecarMeetsTheRestrictedLevel(t *testing.T) {
	var patch appsv1.Deployment
	if err := yaml.UnmarshalStrict([]byte(read(t, deploy+"repo-server-patch.yaml")), &patch); err != nil {
		t.Fatal(err)
	}
	pod := corev1.Pod{Spec: patch.Spec.Template.Spec}
	pod.Name = "repo-server"
	// The repo server has these already.
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: "var-files"}, corev1.Volume{Name: "plugins"})
	security := pod.Spec.Containers[0].SecurityContext
	if *security.RunAsUser != 999 {
		t.Errorf("the sidecar runs as %d", *security.RunAsUser)
	}

	cluster := testenv.Cluster(t)
	cluster.Do(t, http.MethodPost, "/api/v1/namespaces", []byte(`{"metadata": {"name": "sidecar", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`))
	expect := func(want int) {
		t.Helper()
		body, err := json.Marshal(pod)
		if err != nil {
			t.Fatal(err)
		}
		status, answer, err := cluster.Request(http.MethodPost, "/api/v1/namespaces/sidecar/pods?dryRun=All", body)
		if err != nil || status != want {
			t.Errorf("got %d, want %d: %v %s", status, want, err, answer)
		}
	}
	expect(http.StatusCreated)
	security.SeccompProfile = nil
	expect(http.StatusForbidden)
}

func TestSidecarImage(t *testing.T) {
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
		"go.mod":                        "\ngo " + find(`^FROM golang:(\S+)`),
		".github/workflows/release.yml": `go-version: "` + find(`^FROM golang:(\S+)`) + `"`,
		"scripts/tools":                 "get_helm " + find(`^ARG HELM_VERSION=(v4\S+)`),
	} {
		if !strings.Contains(read(t, root+file), want) {
			t.Errorf("%s lacks %q", file, want)
		}
	}
}
