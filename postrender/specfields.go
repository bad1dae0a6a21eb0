package postrender

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/spelling"
)

// The fields of Kubernetes' PodSpec and Container. A test holds them to the types.
const (
	podFields = `activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy
		enableServiceLinks ephemeralContainers evictionResponders hostAliases hostIPC hostNetwork hostPID hostUsers hostname
		hostnameOverride imagePullSecrets initContainers nodeName nodeSelector os overhead preemptionPolicy priority
		priorityClassName readinessGates resourceClaims resources restartPolicy runtimeClassName schedulerName
		schedulingGates schedulingGroup securityContext serviceAccount serviceAccountName setHostnameAsFQDN shareProcessNamespace
		subdomain terminationGracePeriodSeconds tolerations topologySpreadConstraints volumes`
	containerFields = `args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports readinessProbe
		resizePolicy resources restartPolicy restartPolicyRules securityContext startupProbe stdin stdinOnce
		terminationMessagePath terminationMessagePolicy tty volumeDevices volumeMounts workingDir`
)

// checkSpecField refuses a key that is plainly a mistake. Another unknown key
// passes, because a later Kubernetes may have it.
func checkSpecField(key string, ofContainer bool) error {
	own, other := strings.Fields(podFields), strings.Fields(containerFields)
	otherPlace := "containers"
	if ofContainer {
		own, other = other, own
		otherPlace = "pods"
	}
	const typos = 2
	nearest, isTypo := spelling.Nearest(key, own, typos)
	switch {
	case key == "name" && ofContainer:
		return errors.New("name selects containers, and belongs beside this key")
	case slices.Contains(own, key):
		return nil
	case key == "spec" || key == "template":
		return fmt.Errorf("leave out %q, and give the fields themselves", key)
	case key == "metadata" || key == "labels" || key == "annotations":
		return errors.New("a pod's metadata is set by podLabels and podAnnotations")
	case slices.Contains(other, key):
		return fmt.Errorf("%s belongs under %s", key, otherPlace)
	case isTypo:
		return fmt.Errorf("unknown field %q; did you mean %q?", key, nearest)
	}
	return nil
}
