package cluster

import "testing"

func TestHookWhoseKindAnEarlierPodMayInstall(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		hook := stream(`{apiVersion: NS.example.com/v1, kind: Widget, metadata: {name: w, annotations: {helm.sh/hook: post-install} } }`)
		wantRefusals(t, r.check(r.admin(), chart{hooks: hook}).Refusals, "fatal Widget/w")

		operator := stream(deployment("", "image: operator"))
		wantRefusals(t, r.check(r.admin(), chart{manifest: operator, hooks: hook}).Refusals, "soft Widget/w")
		// Helm looks up the kinds of the manifest before any pod runs.
		r.wantRefused(chart{manifest: operator + stream(widget("{}"))}, "fatal Widget/w")
	})
}

func TestCustomResourceWhoseCRDAHookMayUpgrade(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.mustDeploy(chart{crds: widgetCRD("size: {type: integer}"), manifest: stream(widget("{size: 1}"))})
		const asHook = `name: NS, annotations: {helm.sh/hook: pre-upgrade}`
		job := `{apiVersion: batch/v1, kind: Job, metadata: {` + asHook + `},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: kubectl, image: kubectl}]} } } }`
		role := `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {` + asHook + `},
  rules: [{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, patch]}]}`
		manifest := stream(configMap("c", "data: {a b: c}"), widget("{size: big}"))

		wantRefusals(t, r.check(r.admin(), chart{manifest: manifest, hooks: stream(job)}).Refusals, "fatal ConfigMap/c data[a b]", "fatal Widget/w spec.size")
		wantRefusals(t, r.check(r.admin(), chart{manifest: manifest, hooks: stream(role, job)}).Refusals, "fatal ConfigMap/c data[a b]", "soft Widget/w spec.size")
	})
}

func TestPodOverTheDefaultLimit(t *testing.T) {
	onBothHelms(t, func(_ *testing.T, r *release) {
		limitRange := func(cpu string) string {
			return `{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, default: {cpu: ` + cpu + `} }]} }`
		}
		account := `{apiVersion: v1, kind: ServiceAccount, metadata: {name: default} }`
		podWith := func(resources string) string {
			return `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app, resources: ` + resources + `}]} }`
		}
		const field = " Pod/p spec.containers[0].resources.requests"
		r.mustDeploy(chart{manifest: stream(limitRange("100m"), account)})
		r.wantRefused(chart{manifest: stream(limitRange("100m"), account, podWith("{requests: {cpu: 1}, limits: {cpu: 0.5} }"))}, "fatal"+field)

		big := podWith("{requests: {cpu: 1} }")
		wantRefusals(r.t, r.check(r.admin(), chart{manifest: stream(limitRange("100m"), account, big)}).Refusals, "soft"+field)
		wantRefusals(r.t, r.check(r.admin(), chart{manifest: stream(limitRange("2"), account, big)}).Refusals)
	})
}
