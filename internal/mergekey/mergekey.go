// Package mergekey says how Kubernetes merges each list of its built-in kinds.
// It is a table, because loading their OpenAPI takes longer than all else we do.
package mergekey

import (
	"slices"
	"strings"
)

// ScalarSet stands for the merge key of a list of strings.
const ScalarSet = "-"

// mergeKeys gives the field that identifies an item, by the list's key and that of its parent.
var mergeKeys = map[string]string{
	"metadata.finalizers": ScalarSet, "metadata.ownerReferences": "uid",
	"spec.containers": "name", "spec.initContainers": "name", "spec.ephemeralContainers": "name",
	"spec.volumes": "name", "spec.imagePullSecrets": "name", "spec.resourceClaims": "name", "spec.schedulingGates": "name",
	"spec.evictionResponders": "name", "scheduling.resourceClaims": "name",
	"spec.hostAliases": "ip", "spec.topologySpreadConstraints": "topologyKey",
	"containers.env": "name", "containers.ports": "containerPort", "containers.volumeMounts": "mountPath", "containers.volumeDevices": "devicePath",
	"spec.ports": "port", "spec.matchConditions": "name", "spec.variables": "name",
	".secrets": "name", ".webhooks": "name", "webhooks.matchConditions": "name",
}

// ReplacesMap reports whether a patch replaces, and does not merge, the map that keys lead to.
func ReplacesMap(group, kind string, keys []string) bool {
	return group == "policy" && kind == "PodDisruptionBudget" && slices.Equal(keys, []string{"spec", "selector"})
}

// Of returns the field that identifies an item of the list that keys lead to, or
// "" if a patch replaces the list whole. In a custom kind only the metadata and
// the pod templates, given by their dotted paths, are Kubernetes' own.
func Of(group string, podTemplates, keys []string) string {
	builtIn := !strings.Contains(group, ".") || group == "admissionregistration.k8s.io" || group == "resource.k8s.io"
	inTemplate := slices.ContainsFunc(podTemplates, func(template string) bool {
		return strings.HasPrefix(strings.Join(keys, "."), template+".")
	})
	if !builtIn && keys[0] != "metadata" && !inTemplate {
		return ""
	}
	parent := ""
	if len(keys) > 1 {
		parent = keys[len(keys)-2]
	}
	if strings.HasSuffix(parent, "Containers") {
		parent = "containers"
	}
	return mergeKeys[parent+"."+keys[len(keys)-1]]
}
