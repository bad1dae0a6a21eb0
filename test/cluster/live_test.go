package cluster

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func (r *release) wantEmpty(c chart) {
	r.t.Helper()
	for _, client := range []*cluster.Client{r.admin(), r.reader()} {
		p := r.live(client, c)
		if !isEmpty(p) || len(p.Refusals) > 0 || len(p.Drift) > 0 {
			r.t.Errorf("got %v %v\n%s", p.Refusals, p.Drift, cmp.Diff(string(p.Before), string(p.After)))
		}
	}
}

func TestDriftNamesItsManager(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		const web = "/apis/apps/v1/namespaces/NS/deployments/web"
		manifest := func(command string) string {
			return stream(secret("s", ""), configMap("c", "data: {a.txt: one, b: two}"), deployment("replicas: 2,", "image: app, command: ["+command+"]"))
		}
		r.mustDeploy(chart{manifest: manifest("old")})
		r.do(http.MethodDelete, "/api/v1/namespaces/NS/secrets/s", "")
		r.do(http.MethodPatch, "/api/v1/namespaces/NS/configmaps/c?fieldManager=kubectl-edit", `{"data": {"a.txt": "edited", "b": null, "c": "theirs"}}`)
		r.do(http.MethodPatch, web+"/scale?fieldManager=autoscaler", `{"spec": {"replicas": 5}}`)
		r.do(http.MethodPatch, web+"?fieldManager=kubectl-set", `{"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "hotfix", "command": ["old"]}]}}}}`)

		c := chart{manifest: manifest("new")}
		if r.helm.Major == 4 {
			c.flags = []string{"--force-conflicts"}
		}
		want := `[Secret/s was deleted outside Helm ConfigMap/c: data["a.txt"] was changed by kubectl-edit ConfigMap/c: data.b was removed outside Helm ` +
			`Deployment/web: spec.replicas was changed by autoscaler Deployment/web: spec.template.spec.containers[name=app].image was changed by kubectl-set]`
		for _, client := range []*cluster.Client{r.admin(), r.reader()} {
			if got := fmt.Sprint(r.live(client, c).Drift); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
		r.mustDeploy(c)
		r.wantEmpty(c)
	})
}

func TestKeepIsReadFromTheLiveObject(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		const path = "/api/v1/namespaces/NS/configmaps/"
		r.mustDeploy(chart{manifest: stream(configMap("a", ""), configMap("b, annotations: {helm.sh/resource-policy: keep}", ""), configMap("gone", ""))})
		r.do(http.MethodPatch, path+"a", `{"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}`)
		r.do(http.MethodPatch, path+"b", `{"metadata": {"annotations": {"helm.sh/resource-policy": null}}}`)
		r.do(http.MethodDelete, path+"gone", "")
		p := r.check(r.reader(), chart{})
		if got := fmt.Sprint(p.Kept, p.Deleted); got != "[ConfigMap/a] [ConfigMap/b]" {
			t.Errorf("kept and deleted: %s", got)
		}
	})
}

func TestClusterScopedObjectHasNoNamespace(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		role := func(metadata string) chart {
			return chart{manifest: stream(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS` + metadata + `} }`)}
		}
		r.mustDeploy(role(", namespace: NS"))
		r.wantEmpty(role(""))

		coming := strings.Replace(widgetCRD(""), "Namespaced", "Cluster", 1)
		isClusterScoped, err := r.reader().Scopes(t.Context(), []byte(r.expand(role("").manifest+stream(configMap("c", ""), coming, widget("{}")))))
		must(t, err)
		if !isClusterScoped("rbac.authorization.k8s.io/v1", "ClusterRole") || !isClusterScoped(r.expand("NS.example.com/v1"), "Widget") || isClusterScoped("v1", "ConfigMap") {
			t.Error("a scope is wrong")
		}
	})
}

func TestMissingRightsAreSaidOnce(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.createNamespace()
		c := chart{manifest: stream(configMap("a", ""), configMap("b", ""))}
		nobody := r.client(r.server.ForbiddenContext)
		for client, reason := range map[*cluster.Client]string{r.reader(): "a dry run needs the right to create and patch them", nobody: "this user may not get them"} {
			p := r.check(client, c)
			if want := "could not check whether the cluster would accept ConfigMap/a and 1 more (" + reason + ")"; p.Unchecked != want || len(p.Refusals) > 0 {
				t.Errorf("got %q and %v", p.Unchecked, p.Refusals)
			}
		}
		if _, err := nobody.Live(t.Context(), r.describe(c)); err == nil {
			t.Error("a live diff worked without the right to get")
		}
	})
}

// The server checks the right to create only once it finds that an apply's object is new.
func TestUserWhoMayPatchButNotCreate(t *testing.T) {
	r := newRelease(t, testenv.Helms(t)[1])
	r.createNamespace()
	const rbac = "/apis/rbac.authorization.k8s.io/v1/namespaces/NS/"
	r.do(http.MethodPost, rbac+"roles", `{metadata: {name: patcher}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, patch]}]}`)
	r.do(http.MethodPost, rbac+"rolebindings", `{metadata: {name: patcher}, subjects: [{kind: Group, name: patchers}], roleRef: {kind: Role, name: patcher} }`)
	var p *cluster.Prediction
	eventually(t, "the role", func() bool {
		p = r.check(r.impersonate("ann", "others,patchers"), chart{manifest: stream(configMap("c", ""))})
		return !strings.Contains(p.Unchecked, "may not get")
	})
	if len(p.Refusals) > 0 || !strings.Contains(p.Unchecked, "right to create") {
		t.Errorf("got %q and %v", p.Unchecked, p.Refusals)
	}
}

func TestOnlyChangedObjectsAreSent(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		manifest := func(run, value string) chart {
			return chart{manifest: stream(
				configMap("same", ""),
				configMap("stamped, annotations: {helm-stamp/volatile: run, run: "+run+"}", ""),
				configMap("changed", "data: {a: "+value+"}"),
			)}
		}
		r.mustDeploy(manifest("first", "one"))
		r.check(r.admin(), manifest("second", "two"))
		var sent []string
		for _, write := range r.server.Writes(t) {
			if write.UserAgent == "helm-stamp" && write.ObjectRef.Namespace == r.namespace {
				sent = append(sent, write.ObjectRef.Name)
			}
		}
		if fmt.Sprint(sent) != "[changed]" {
			t.Errorf("sent %v", sent)
		}
	})
}

func TestNewAPIVersionIsAChange(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		autoscaler := func(version string) chart {
			return chart{manifest: stream(`{apiVersion: autoscaling/` + version + `, kind: HorizontalPodAutoscaler, metadata: {name: h},
  spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web} } }`)}
		}
		r.mustDeploy(autoscaler("v1"))
		p := r.live(r.admin(), autoscaler("v2"))
		if !strings.Contains(string(p.Before), "autoscaling/v1") || !strings.Contains(string(p.After), "autoscaling/v2") || len(p.Drift) > 0 {
			t.Errorf("got %v\n%s%s", p.Drift, p.Before, p.After)
		}
		r.mustDeploy(autoscaler("v2"))
		r.wantEmpty(autoscaler("v2"))
	})
}

func TestNullInAMapOfTextsSettles(t *testing.T) {
	onBothHelms(t, func(_ *testing.T, r *release) {
		c := chart{manifest: stream(
			secret("s", "data: {a: YQ==, empty: null}"),
			configMap("c, labels: {empty: null}, annotations: {empty: null}", "data: {a: b, empty: null}"),
		)}
		r.mustDeploy(c)
		// The first client-side patch really removes the empty data that the install made.
		if r.helm.Major == 3 {
			r.mustDeploy(c)
		}
		r.wantEmpty(c)
	})
}
