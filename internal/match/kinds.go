package match

import (
	"fmt"
	"slices"
	"strings"
)

// commonKinds have their spelling checked even when no such object is in the stream.
var commonKinds = []string{
	"ClusterRole", "ClusterRoleBinding", "ConfigMap", "CronJob", "CustomResourceDefinition", "DaemonSet",
	"Deployment", "HorizontalPodAutoscaler", "Ingress", "Job", "Namespace", "NetworkPolicy",
	"PersistentVolume", "PersistentVolumeClaim", "Pod", "PodDisruptionBudget", "ReplicaSet", "Role",
	"RoleBinding", "Secret", "Service", "ServiceAccount", "StatefulSet",
}

func validateGroupAndKind(m *Match) error {
	for _, pattern := range slices.Concat(m.Group, m.Kind) {
		if strings.ContainsAny(pattern, ",/| ") {
			return fmt.Errorf("no group or kind is like %q; give several as a list, and a group without its version", pattern)
		}
	}
	for _, pattern := range m.Kind {
		for _, kind := range commonKinds {
			if pattern != kind && strings.EqualFold(pattern, kind) {
				return wrongCase(pattern, kind)
			}
		}
	}
	return nil
}

// checkCase explains why patterns missed kind, if letter case is the only reason.
func checkCase(patterns Globs, kind string) error {
	for _, pattern := range patterns {
		if strings.EqualFold(pattern, kind) || globMissesOnlyByCase(pattern, kind) {
			return wrongCase(pattern, kind)
		}
	}
	return nil
}

// globMissesOnlyByCase looks only at a pattern with no capital, such as
// "*policy". One such as "*Set" may well be meant to miss "Asset".
func globMissesOnlyByCase(pattern, kind string) bool {
	return pattern == strings.ToLower(pattern) && Globs{pattern}.Matches(strings.ToLower(kind))
}

func wrongCase(pattern, kind string) error {
	return fmt.Errorf("kind %q is in the wrong letter case; did you mean %q?", pattern, kind)
}
