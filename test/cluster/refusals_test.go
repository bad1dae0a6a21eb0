package cluster

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
)

func configMap(name, rest string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `}, ` + rest + `}`
}

func secret(name, rest string) string {
	return `{apiVersion: v1, kind: Secret, metadata: {name: ` + name + `}, ` + rest + `}`
}

func pod(metadata, spec string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {` + metadata + `}, spec: {containers: [{name: app, image: app}], ` + spec + `}}`
}

func deployment(spec, container string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web} }, ` + spec + `
  template: {metadata: {labels: {app: web} }, spec: {containers: [{name: app, ` + container + `}]} } } }`
}

// wantRefusals compares lines such as "fatal ConfigMap/c data.a".
func wantRefusals(t *testing.T, refusals []cluster.Refusal, want ...string) {
	t.Helper()
	var got []string
	for _, refusal := range refusals {
		severity := "soft"
		if refusal.Fatal {
			severity = "fatal"
		}
		if refusal.Reason == "" || refusal.Remedy == "" {
			t.Errorf("a refusal lacks its reason or remedy: %#v", refusal)
		}
		got = append(got, strings.TrimSpace(fmt.Sprint(severity, " ", refusal.Object, " ", refusal.Field)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s\n%v", diff, refusals)
	}
}

// wantAccepted holds both the prediction and Helm to a deploy that works.
func (r *release) wantAccepted(c chart) {
	r.t.Helper()
	for _, p := range []*cluster.Prediction{r.check(r.admin(), c), r.live(r.admin(), c)} {
		if len(p.Refusals) > 0 || len(p.Warnings) > 0 || p.Unchecked != "" {
			r.t.Errorf("false alarm: %v %v %s", p.Refusals, p.Warnings, p.Unchecked)
		}
	}
	wantRefusals(r.t, r.live(r.reader(), c).Refusals)
	r.mustDeploy(c)
}

// wantRefused holds both the prediction and Helm to a deploy that fails.
func (r *release) wantRefused(c chart, want ...string) {
	r.t.Helper()
	wantRefusals(r.t, r.check(r.admin(), c).Refusals, want...)
	wantRefusals(r.t, r.live(r.admin(), c).Refusals, want...)
	if r.deploy(c) == nil {
		r.t.Error("helm accepted it")
	}
}

func TestMalformedObjectsAreFatalForEveryUser(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		bad := chart{manifest: stream(
			secret("s", `data: {ok: YQ==, key: "not base64"}`),
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {a: 1} } }`,
			deployment("replicas: many,", "image: app"),
			`{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {cpu: 1 core} } }`,
			`{apiVersion: example.com/v1, kind: Nothing, metadata: {name: x} }`,
		)}
		want := []string{"fatal Secret/s data.key", "fatal ConfigMap/c metadata.labels", "fatal Deployment/web spec.replicas", "fatal ResourceQuota/q spec.hard.cpu", "fatal Nothing/x"}
		checkAll := func() {
			t.Helper()
			for _, client := range []*cluster.Client{r.admin(), r.reader()} {
				wantRefusals(t, r.check(client, bad).Refusals, want...)
				wantRefusals(t, r.live(client, bad).Refusals, want...)
			}
		}
		checkAll()
		r.mustDeploy(chart{manifest: stream(secret("s", ""), configMap("c", ""), deployment("", "image: app"))})
		checkAll()
	})
}

func TestInvalidValueIsFoundBeforeItsNamespaceExists(t *testing.T) {
	onBothHelms(t, func(_ *testing.T, r *release) {
		r.wantRefused(chart{manifest: stream(deployment("", ""))}, "fatal Deployment/web spec.template.spec.containers[0].image")
	})
}

func TestUnknownField(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.mustDeploy(chart{manifest: stream(configMap("c", ""))})
		typo := chart{manifest: stream(configMap("c", "dta: {a: b}"))}
		for _, client := range []*cluster.Client{r.admin(), r.reader()} {
			p := r.check(client, typo)
			if r.helm.Major == 4 {
				wantRefusals(t, p.Refusals, "fatal ConfigMap/c dta")
			} else if got := fmt.Sprint(p.Refusals, p.Warnings); got != `[] [ConfigMap/c: unknown field "dta"]` {
				t.Errorf("got %s", got)
			}
		}
		r.wantRefused(chart{manifest: stream(`{apiVersion: v1, kind: List, items: [` + configMap("c", "dta: {a: b}") + `]}`)}, "fatal ConfigMap/c dta")
	})
}

func TestWhatTheDeployCreatesFirstIsNoRefusal(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		service := func(name string, port int) string {
			return fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: NodePort, ports: [{port: 80, nodePort: %d}]} }`, name, 30000+10*r.helm.Major+port)
		}
		r.wantAccepted(chart{crds: widgetCRD(widgetFields), manifest: stream(service("a", 1), widget("{size: 1}"))})
		r.wantAccepted(chart{
			hooks: stream(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: early, annotations: {helm.sh/hook: pre-upgrade} } }`),
			manifest: stream(
				`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: NS}, value: 1}`,
				`{apiVersion: v1, kind: Namespace, metadata: {name: NS-other} }`,
				`{apiVersion: v1, kind: ServiceAccount, metadata: {name: app} }`,
				`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: NS-other} }`,
				service("a", 2), service("b", 1),
				pod("name: app", "serviceAccountName: app"),
				pod("name: hooked", "serviceAccountName: early, priorityClassName: NS"),
			),
		})
		r.wantRefused(chart{manifest: stream(
			`{apiVersion: v1, kind: ServiceAccount, metadata: {name: app} }`,
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: NS-nowhere} }`,
			// Helm deletes the Service that has this port last.
			service("c", 2),
			pod("name: lost", "serviceAccountName: nobody"),
		)}, "soft ConfigMap/c", "soft Service/c spec.ports[0].nodePort", "soft Pod/lost")
	})
}

func TestCustomResourceIsJudgedByTheCRDThatComes(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		old := widgetCRD("size: {type: integer}")
		wantRefusals(t, r.check(r.admin(), chart{crds: old, manifest: stream(widget("{size: big}"))}).Refusals, "fatal Widget/w spec.size")
		// Helm looks the kinds up before it creates a CRD of the templates.
		r.wantRefused(chart{manifest: stream(old, widget("{size: 1}"))}, "fatal Widget/w")
		r.mustDeploy(chart{manifest: stream(old)})
		r.waitForSchema("NS.example.com/v1")

		both := chart{manifest: stream(widgetCRD(widgetFields), widget("{color: red}"))}
		p := r.live(r.admin(), both)
		if len(p.Refusals) > 0 || len(p.Warnings) > 0 || !strings.Contains(string(p.After), "color: red") {
			t.Errorf("got %v %v\n%s", p.Refusals, p.Warnings, p.After)
		}
	})
}

func TestHooks(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		hook := func(annotations, rest string) string {
			return stream(`{apiVersion: v1, kind: ConfigMap, immutable: true, metadata: {name: h, annotations: {` + annotations + `} }, ` + rest + `}`)
		}
		const always = `helm.sh/hook: "pre-install, pre-upgrade"`
		r.mustDeploy(chart{hooks: hook(always, "data: {a: one}")})
		r.wantAccepted(chart{hooks: hook(always, "data: {a: two}")})
		r.wantAccepted(chart{hooks: hook("helm.sh/hook: test", "data: {a b: c}")})
		wantRefusals(t, r.check(r.admin(), chart{hooks: hook(always, "data: {a b: c}")}).Refusals, "fatal ConfigMap/h data[a b]")

		stays := chart{hooks: hook(always+", helm.sh/hook-delete-policy: hook-failed", "data: {a: three}")}
		p := r.live(r.admin(), stays)
		if len(p.Refusals) != 1 || p.Refusals[0].Fatal || !isEmpty(p) || r.deploy(stays) == nil {
			t.Errorf("got %v\n%s", p.Refusals, p.After)
		}
	})
}

func TestOwnership(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.mustDeploy(chart{manifest: stream(secret("s", ""))})
		r.do(http.MethodPost, "/api/v1/namespaces/NS/configmaps", `{metadata: {name: free}, data: {old: x} }`)
		r.do(http.MethodPost, "/api/v1/namespaces/NS/configmaps",
			`{metadata: {name: taken, annotations: {meta.helm.sh/release-name: other, meta.helm.sh/release-namespace: there} } }`)
		c := chart{manifest: stream(configMap("free", "data: {new: z}"), configMap("taken", ""))}
		wantRefusals(t, r.check(r.reader(), c).Refusals, "fatal ConfigMap/free", "fatal ConfigMap/taken")
		r.wantRefused(c, "fatal ConfigMap/free", "fatal ConfigMap/taken")

		c.flags = []string{"--take-ownership"}
		if r.helm.Major == 4 {
			r.wantRefused(c, "soft ConfigMap/taken metadata.annotations.meta.helm.sh/release-name", "soft ConfigMap/taken metadata.annotations.meta.helm.sh/release-namespace")
			c.flags = append(c.flags, "--force-conflicts")
		}
		adopted := r.live(r.admin(), c).Adopted
		if !slices.ContainsFunc(adopted, func(a cluster.Adoption) bool { return a.Object.Name == "taken" && a.From == "there/other" }) {
			t.Errorf("adopted %v", adopted)
		}
		r.wantAccepted(c)
	})
}

func TestBaselineWithAKindThatIsGone(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.mustDeploy(chart{crds: widgetCRD(widgetFields), manifest: stream(widget("{}"))})
		r.do(http.MethodDelete, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.NS.example.com", "")
		eventually(t, "the CRD to go", func() bool {
			isServed, err := r.admin().Serves(t.Context(), r.expand("NS.example.com/v1"), "Widget")
			return err == nil && !isServed
		})
		// Helm's cache of kinds would hide the removal for a while.
		r.dir = t.TempDir()
		r.wantRefused(chart{manifest: stream(configMap("c", ""))}, "fatal Widget/w")
	})
}

func TestNoSecretInARefusal(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.mustDeploy(chart{manifest: stream(secret("s", "stringData: {old: hunter2-old}"))})
		for _, rest := range []string{
			`stringData: {keep: hunter2-new, pin: 424242}`,
			`stringData: {keep: hunter2-new, nested: {a: "hunter2\n.x: hunter2"} }`,
			`stringData: {keep: hunter2-new}, immutable: maybe`,
			`stringData: {keep: hunter2-new}, data: {a: hunter2!}`,
			`stringData: hunter2-new`,
			`data: [hunter2]`,
		} {
			for _, name := range []string{"s", "new"} {
				for _, client := range []*cluster.Client{r.admin(), r.reader()} {
					p := r.live(client, chart{manifest: stream(secret(name, rest))})
					said := fmt.Sprint(p.Refusals, p.Warnings, p.Unchecked)
					if len(p.Refusals) == 0 || strings.Contains(said, "hunter") || strings.Contains(said, "aHVudGVy") || strings.Contains(said, "424242") {
						t.Errorf("%s: %s", rest, said)
					}
				}
			}
		}
	})
}

// The server looks a binding's role up unless the user is a superuser.
func TestRoleThatTheDeployCreates(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.createNamespace()
		const rbac = "/apis/rbac.authorization.k8s.io/v1/namespaces/NS/"
		r.do(http.MethodPost, rbac+"roles", `{metadata: {name: deployer}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, create, patch]}]}`)
		r.do(http.MethodPost, rbac+"rolebindings", `{metadata: {name: deployer}, subjects: [{kind: User, name: ann}], roleRef: {kind: Role, name: deployer} }`)
		role := func(name, verb string) string {
			return `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: ` + name + `}, rules: [{apiGroups: [""], resources: [pods], verbs: [` + verb + `]}]}`
		}
		binding := func(name string) string {
			return `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: ` + name + `}, roleRef: {kind: Role, name: ` + name + `} }`
		}
		c := chart{manifest: stream(role("app", "get"), role("greedy", "delete"), binding("app"), binding("lost"))}
		var p *cluster.Prediction
		eventually(t, "the role", func() bool {
			p = r.check(r.impersonate("ann", ""), c)
			return p.Unchecked == ""
		})
		wantRefusals(t, p.Refusals, "soft Role/greedy", "soft RoleBinding/lost")
	})
}

func TestGeneratedName(t *testing.T) {
	onBothHelms(t, func(_ *testing.T, r *release) {
		r.mustDeploy(chart{manifest: stream(configMap("c", ""))})
		hook := chart{hooks: stream(`{apiVersion: v1, kind: ConfigMap, metadata: {generateName: run-,
  annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed} } }`)}
		if r.helm.Major == 4 {
			r.wantRefused(hook, "soft ConfigMap/run- metadata.generateName")
			hook.flags = []string{"--server-side=false"}
		}
		r.wantAccepted(hook)
		r.wantRefused(chart{manifest: stream(`{apiVersion: v1, kind: ConfigMap, metadata: {generateName: c-} }`)}, "soft ConfigMap/c- metadata.generateName")
	})
}

func TestNullInAList(t *testing.T) {
	onBothHelms(t, func(_ *testing.T, r *release) {
		list := func(items string) chart {
			return chart{manifest: stream(secret("s", ""), `{apiVersion: v1, kind: List, items: `+items+`}`)}
		}
		r.wantRefused(list("null"), "fatal List/ items")
		r.wantRefused(list("["+configMap("c, labels: {a: null}", "data: {b: null}")+"]"), "fatal ConfigMap/c data.b", "fatal ConfigMap/c metadata.labels.a")
		r.wantAccepted(list("[" + configMap("c, labels: null", "data: null") + "]"))
		r.wantAccepted(list("[]"))
	})
}

func TestStatedResourceVersion(t *testing.T) {
	onBothHelms(t, func(_ *testing.T, r *release) {
		r.mustDeploy(chart{manifest: stream(configMap("c", ""))})
		r.wantRefused(chart{manifest: stream(configMap(`c, resourceVersion: "1"`, ""))}, "soft ConfigMap/c metadata")
	})
}

func TestInstallThatCreatesAnObjectTwice(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		var clientSide []string
		if r.helm.Major == 4 {
			clientSide = []string{"--server-side=false"}
		}
		r.wantRefused(chart{manifest: stream(`{apiVersion: v1, kind: Namespace, metadata: {name: NS} }`), flags: clientSide}, r.expand("soft Namespace/NS"))
		r = newRelease(t, r.helm)
		r.wantRefused(chart{manifest: stream(configMap("c", ""), configMap("c", "")), flags: clientSide}, "fatal ConfigMap/c")
	})
}
