// Package cluster tests internal/cluster against the real API server and the real Helms.
package cluster

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for a change that the server takes up in the background.
func eventually(t *testing.T, what string, isDone func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !isDone() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

var namespaces atomic.Int64

// release is a Helm release in a namespace of its own. In its manifests, NS stands for that namespace.
type release struct {
	t         *testing.T
	server    *testenv.APIServer
	helm      testenv.Helm
	dir       string
	namespace string

	// What Helm has stored, as a caller of the package would read it.
	exists                     bool
	baseline                   string
	lastMethod, baselineMethod string
}

// chart is what one deploy consists of.
type chart struct {
	manifest, hooks, crds string
	flags                 []string
}

// newRelease does not create the namespace.
func newRelease(t *testing.T, helm testenv.Helm) *release {
	t.Helper()
	namespace := fmt.Sprintf("test%d", namespaces.Add(1))
	return &release{t: t, server: testenv.AdmissionCluster(t), helm: helm, dir: t.TempDir(), namespace: namespace}
}

func onBothHelms(t *testing.T, test func(t *testing.T, r *release)) {
	t.Helper()
	for _, helm := range testenv.Helms(t) {
		t.Run(helm.String(), func(t *testing.T) {
			t.Parallel()
			test(t, newRelease(t, helm))
		})
	}
}

func (r *release) expand(text string) string { return strings.ReplaceAll(text, "NS", r.namespace) }

func (r *release) client(context string) *cluster.Client {
	flags := map[string][]string{"kubeconfig": {r.server.Kubeconfig}, "kube-context": {context}}
	return cluster.Connect(cluster.Settings{Flags: flags, Getenv: func(string) string { return "" }})
}

func (r *release) impersonate(user, groups string) *cluster.Client {
	env := map[string]string{"KUBECONFIG": r.server.Kubeconfig, "HELM_KUBEASUSER": user, "HELM_KUBEASGROUPS": groups}
	return cluster.Connect(cluster.Settings{Getenv: func(name string) string { return env[name] }})
}

func (r *release) admin() *cluster.Client  { return r.client(r.server.Context) }
func (r *release) reader() *cluster.Client { return r.client(r.server.ReaderContext) }

func (r *release) describe(c chart) cluster.Deploy {
	d := cluster.Deploy{
		Release: "app", Namespace: r.namespace, HelmMajor: r.helm.Major, Install: !r.exists,
		LastApplyMethod: r.lastMethod, BaselineApplyMethod: r.baselineMethod,
		TakeOwnership:  slices.Contains(c.flags, "--take-ownership"),
		ForceReplace:   slices.Contains(c.flags, "--force"),
		ForceConflicts: slices.Contains(c.flags, "--force-conflicts"),
		Baseline:       []byte(r.expand(r.baseline)),
		Manifest:       []byte(r.expand(c.manifest)),
		Hooks:          []byte(r.expand(c.hooks)),
		CRDs:           []byte(r.expand(c.crds)),
	}
	for _, flag := range c.flags {
		if value, isSet := strings.CutPrefix(flag, "--server-side="); isSet {
			d.ServerSide = value
		}
	}
	return d
}

func (r *release) check(client *cluster.Client, c chart) *cluster.Prediction {
	r.t.Helper()
	prediction, err := client.Check(r.t.Context(), r.describe(c))
	must(r.t, err)
	return prediction
}

func (r *release) live(client *cluster.Client, c chart) *cluster.Prediction {
	r.t.Helper()
	client.Prefetch(r.t.Context(), r.describe(c))
	prediction, err := client.Live(r.t.Context(), r.describe(c))
	must(r.t, err)
	return prediction
}

// deploy runs helm upgrade --install. Its error has Helm's output.
func (r *release) deploy(c chart) error {
	r.t.Helper()
	dir := r.t.TempDir()
	files := map[string]string{
		"Chart.yaml":           "{apiVersion: v2, name: app, version: 1.0.0}",
		"templates/all.yaml":   c.manifest,
		"templates/hooks.yaml": c.hooks,
		"crds/all.yaml":        c.crds,
	}
	for name, text := range files {
		if text != "" {
			path := filepath.Join(dir, name)
			must(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
			must(r.t, os.WriteFile(path, []byte(r.expand(text)), 0o600))
		}
	}
	env, err := testenv.Isolate(r.dir)
	must(r.t, err)
	args := []string{"upgrade", "--install", "app", dir, "--create-namespace", "--namespace", r.namespace, "--kubeconfig", r.server.Kubeconfig, "--timeout", "20s"}
	helm := exec.CommandContext(r.t.Context(), r.helm.Path, append(args, c.flags...)...)
	helm.Env = env
	out, err := helm.CombinedOutput()

	// Helm stores no revision if it fails before it sends anything.
	isEarly := strings.Contains(string(out), "unable to build") || strings.Contains(string(out), "to continue with")
	if !isEarly {
		r.lastMethod = r.applyMethod(c)
	}
	if err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	r.exists = true
	r.baseline = c.manifest
	r.baselineMethod = r.lastMethod
	return nil
}

func (r *release) applyMethod(c chart) string {
	switch {
	case r.helm.Major == 3:
		return ""
	case slices.Contains(c.flags, "--server-side=false"):
		return "csa"
	case slices.Contains(c.flags, "--server-side=true") || !r.exists:
		return "ssa"
	default:
		return cmp.Or(r.lastMethod, "csa")
	}
}

func (r *release) mustDeploy(c chart) {
	r.t.Helper()
	must(r.t, r.deploy(c))
}

// do calls the API as the administrator.
func (r *release) do(method, path, body string) {
	r.t.Helper()
	r.server.Do(r.t, method, r.expand(path), []byte(r.expand(body)))
}

func (r *release) createNamespace() {
	r.t.Helper()
	r.do(http.MethodPost, "/api/v1/namespaces", "metadata: {name: NS}")
}

// stream joins documents.
func stream(docs ...string) string { return "---\n" + strings.Join(docs, "\n---\n") + "\n" }

func isEmpty(p *cluster.Prediction) bool {
	return string(p.Before) == "---\n" && string(p.After) == "---\n"
}

// widgetCRD defines the kind Widget in a group of the release's own, with the given fields in its spec.
func widgetCRD(specFields string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.NS.example.com},
  spec: {group: NS.example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, nullable: false, properties: {` + specFields + `} } } } } }]}}`
}

func widget(spec string) string {
	return `{apiVersion: NS.example.com/v1, kind: Widget, metadata: {name: w}, spec: ` + spec + `}`
}

func (r *release) waitForSchema(apiVersion string) {
	r.t.Helper()
	eventually(r.t, "the schema of "+apiVersion, func() bool {
		status, _, err := r.server.Request(http.MethodGet, r.expand("/openapi/v3/apis/"+apiVersion), nil)
		return err == nil && status == http.StatusOK
	})
}
