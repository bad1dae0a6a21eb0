package compare_test

import (
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/postrender"
)

func TestRestartsByKind(t *testing.T) {
	const (
		template = "{template: {spec: {containers: [{name: a, image: VALUE}]}}}"
		operator = "monitoring.coreos.com/v1"
		digest   = "0123456789abcdef0123456789abcdef"
	)
	options := compare.Options{PodTemplates: []postrender.PodTemplate{{Group: "example.com", Kind: "Pool", Path: "spec.workers[0].pod"}}}
	for _, c := range []struct{ apiVersion, kind, spec, cause string }{
		{apiVersion: "apps.kruise.io/v1beta1", kind: "StatefulSet", spec: template, cause: "image"},
		{apiVersion: "serving.knative.dev/v1", kind: "Service", spec: template, cause: "image"},
		{apiVersion: "serving.knative.dev/v1", kind: "Configuration", spec: template, cause: "image"},
		{apiVersion: "example.com/v1", kind: "Service", spec: template},
		{apiVersion: "apps/v1", kind: "ReplicaSet", spec: template},
		{apiVersion: "batch/v1", kind: "Job", spec: template},
		{apiVersion: "v1", kind: "Pod", spec: "{containers: [{name: a, image: VALUE}]}", cause: "image"},
		{apiVersion: "v1", kind: "Pod", spec: "{activeDeadlineSeconds: VALUE}"},
		{apiVersion: "example.com/v1", kind: "Pool", spec: "{workers: [{name: a, pod: {metadata: {labels: {a: VALUE}}}}]}", cause: "labels"},
		{apiVersion: operator, kind: "Prometheus", spec: "{version: VALUE, scrapeInterval: VALUE}", cause: "image"},
		{apiVersion: operator, kind: "Prometheus", spec: "{replicas: VALUE, externalLabels: {a: VALUE}}"},
		{apiVersion: operator, kind: "Prometheus", spec: "{paused: true, image: VALUE}"},
		{apiVersion: operator, kind: "PrometheusAgent", spec: "{podMetadata: {labels: {a: VALUE}}}", cause: "labels"},
		{apiVersion: operator, kind: "ThanosRuler", spec: "{resources: {limits: {cpu: VALUE}}}", cause: "pod spec"},
		{apiVersion: operator, kind: "Alertmanager", spec: "{replicas: VALUE}", cause: "pod spec"},
		{apiVersion: "apps/v1", kind: "Deployment", spec: "{template: {metadata: {annotations: {secret-hash: " + digest + "VALUE}}}}", cause: "checksum"},
		{apiVersion: "apps/v1", kind: "Deployment", spec: "{template: {metadata: {annotations: {hash-by: VALUE}}}}", cause: "annotations"},
	} {
		doc := strings.Replace(object(c.kind, "a", "spec: "+c.spec+"\n"), "v1", c.apiVersion, 1)
		want := "!restart"
		if c.cause != "" {
			want = "restart**\n\n- `" + c.kind + "/a` (" + c.cause + ")\n"
		}
		expectText(t, report(t, fill(doc, "1"), fill(doc, "2"), options, markdown), want, "!"+digest)
	}
}

func TestScalingUpFromZeroRestartsNothing(t *testing.T) {
	deployed, next := deployment("a", "x: one", "  replicas: 0\n"), deployment("a", "x: two", "  replicas: 1\n")
	expectText(t, report(t, deployed, next, compare.Options{}, markdown), "!restart")
}
