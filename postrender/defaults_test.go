package postrender_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-stamp/helm-stamp/postrender"
)

func TestDefaultsAreLeftOutWhereTheyConflict(t *testing.T) {
	const (
		nonRoot      = "securityContext: {runAsNonRoot: true}"
		root         = "securityContext: {runAsUser: 0}"
		noEscalation = "securityContext: {allowPrivilegeEscalation: false}"
		probe        = "livenessProbe: {httpGet: {port: 80}}"
		account      = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}, automountServiceAccountToken: true}\n"
	)
	for _, c := range []struct {
		key, defaults, pod, container string
		reason                        string // empty if the default applies
	}{
		{key: "containers", defaults: "resources: {requests: {cpu: 100m}}", container: "resources: {limits: {cpu: 0.05}}", reason: "above the limit"},
		{key: "containers", defaults: "resources: {requests: {cpu: 100m}}", container: "resources: {limits: {cpu: 0.1}}"},
		{key: "containers", defaults: "resources: {limits: {memory: 1G}}", container: "resources: {requests: {memory: 1Gi}}", reason: "above the limit"},
		{key: "containers", defaults: "resources: {limits: {memory: 1Gi}}", container: "resources: {requests: {memory: 1G}}"},
		{key: "containers", defaults: "resources: {requests: {cpu: 1}}", container: "resources: {limits: {cpu: '1e-999999999'}}"},
		{key: "containers", defaults: "resources: {requests: {a.test/gpu: 1}}", container: "resources: {limits: {a.test/gpu: 2}}", reason: "must equal"},
		{key: "containers", defaults: "resources: {limits: {cpu: 2}}", pod: "resources: {limits: {cpu: 1}}", reason: "one budget"},
		{key: "pods", defaults: "resources: {limits: {cpu: 1}}", container: "resources: {requests: {cpu: 2}}", reason: "ask for more"},
		{key: "pods", defaults: "resources: {limits: {cpu: 2}}", container: "resources: {requests: {cpu: 2}}"},
		{key: "containers", defaults: noEscalation, container: "securityContext: {privileged: true}", reason: "privileged"},
		{key: "containers", defaults: noEscalation, container: "securityContext: {capabilities: {add: [SYS_ADMIN]}}", reason: "privileged"},
		{key: "containers", defaults: noEscalation, container: "securityContext: {capabilities: {add: [NET_ADMIN]}}"},
		{key: "containers", defaults: "securityContext: {privileged: true}", container: noEscalation, reason: "privileged"},
		{key: "containers", defaults: noEscalation, pod: "os: {name: windows}", reason: "Windows"},
		{key: "containers", defaults: nonRoot, container: root, reason: "user 0"},
		{key: "containers", defaults: nonRoot, pod: root, reason: "user 0"},
		{key: "containers", defaults: nonRoot, pod: root, container: "securityContext: {runAsUser: 1}"},
		{key: "containers", defaults: root, pod: nonRoot, reason: "user 0"},
		{key: "pods", defaults: nonRoot, container: root, reason: "user 0"},
		{key: "pods", defaults: nonRoot, container: "securityContext: {runAsUser: 0, runAsNonRoot: false}"},
		{key: "containers", defaults: nonRoot, pod: "securityContext: {runAsNonRoot: false}", reason: "says otherwise"},
		{key: "containers", defaults: nonRoot, pod: nonRoot},
		{key: "containers", defaults: "securityContext: {runAsUser: 2}", pod: "securityContext: {runAsUser: 1}", reason: "says otherwise"},
		{key: "containers", defaults: "securityContext: {seccompProfile: {type: RuntimeDefault}}", pod: "securityContext: {seccompProfile: {type: Unconfined}}", reason: "says otherwise"},
		{key: "pods", defaults: "securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}}", pod: "securityContext: {seccompProfile: {type: Unconfined}}", reason: "another type"},
		{key: "containers", defaults: probe},
		{key: "containers", defaults: probe, container: "livenessProbe: {exec: {command: [a]}}", reason: "another handler"},
		{key: "containers", defaults: "livenessProbe: {periodSeconds: 5}", reason: "no handler"},
		{key: "containers", defaults: "livenessProbe: {periodSeconds: 5}", container: probe},
		{key: "containers", defaults: probe, pod: "initContainers: [{name: init}]", container: probe, reason: "init container"},
		{key: "pods", defaults: "priorityClassName: a", pod: "priority: 5", reason: "own priority"},
		{key: "pods", defaults: "serviceAccountName: a", pod: "serviceAccount: b", reason: "names its service account"},
		{key: "pods", defaults: "hostUsers: false", pod: "hostNetwork: true", reason: "host's users"},
		{key: "pods", defaults: "automountServiceAccountToken: false", pod: "serviceAccountName: app", reason: "service account says"},
		{key: "pods", defaults: "automountServiceAccountToken: false", pod: "serviceAccountName: other"},
		{key: "pods", defaults: "nodeSelector: {pool: apps}", reason: "chooses its nodes",
			pod: "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [gpu]}]}]}}}"},
	} {
		rules := mustLoad(t, fmt.Sprintf("rules: [{%s: {default: {%s}}}]", c.key, c.defaults))
		in := fmt.Sprintf("---\napiVersion: v1\nkind: Pod\nspec:\n  %s\n  containers:\n  - name: main\n    %s\n", c.pod, c.container) + account
		var log strings.Builder
		out, err := run(rules, postrender.Options{Log: &log, Explain: true}, in)
		leftOut := c.reason != ""
		if err != nil || (out == in) != leftOut || !strings.Contains(log.String(), c.reason) {
			t.Errorf("%+v: %v\n%s%s", c, err, &log, out)
		}
		stamp(t, rules, in)
	}
}

func TestAContainersDefaultMayRefineThePods(t *testing.T) {
	rules := mustLoad(t, "rules: [{pods: {default: {securityContext: {runAsUser: 1}}}, containers: {default: {securityContext: {runAsUser: 2}}}}]")
	out := stamp(t, rules, "{apiVersion: v1, kind: Pod, spec: {containers: [{name: a}]}}")
	if !strings.Contains(out, "runAsUser: 1") || !strings.Contains(out, "runAsUser: 2") {
		t.Error(out)
	}
}

// Each field of Kubernetes' types loads, and a typo of it is caught.
func TestSpecFieldsAreKubernetes(t *testing.T) {
	for key, goType := range map[string]reflect.Type{"pods": reflect.TypeFor[corev1.PodSpec](), "containers": reflect.TypeFor[corev1.Container]()} {
		for field := range goType.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if _, err := load(fmt.Sprintf("rules: [{%s: {default: {%s: null}}}]", key, name), nil); err != nil && name != "name" {
				t.Error(err)
			}
			if _, err := load(fmt.Sprintf("rules: [{%s: {default: {%sX: a}}}]", key, name), nil); err == nil {
				t.Errorf("%s: %sX was accepted", key, name)
			}
		}
	}
}
