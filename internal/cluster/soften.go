package cluster

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// The refusals in this file look final, but depend on what the deploy's own
// pods do, or on the namespace. They must not block a deploy that would work.

// refusalOfUnknownKind is not fatal for a hook that comes after something that
// may install its CRD. Helm looks up the kind of a hook only when it runs it.
func (p *plan) refusalOfUnknownKind(s *step) Refusal {
	refusal := unknownKind(s.Ref)
	if !s.isHook() || s.Kind == "" || !isCustom(s.Ref) {
		return refusal
	}
	mayBeInstalled := slices.ContainsFunc(p.steps, func(earlier *step) bool {
		// An operator may answer a custom resource with a CRD, as Gatekeeper and Crossplane do.
		return p.precedes(earlier, s) && (runsPods(earlier.Ref) || isCustom(earlier.Ref) && !earlier.isUnserved())
	})
	if mayBeInstalled {
		refusal.Fatal = false
		refusal.Remedy = "Install its CRD first, unless an earlier part of this deploy does."
	}
	return refusal
}

// softenWhereHookWritesCRDs is for a chart that upgrades its CRDs in a job.
// Its custom resources were judged by a schema that the job may replace.
func (p *plan) softenWhereHookWritesCRDs() {
	if !p.hasHookThatWritesCRDs() {
		return
	}
	for _, s := range p.steps {
		if !isCustom(s.Ref) {
			continue
		}
		for i, refusal := range s.refusals {
			// No CRD has a say in metadata.
			isBySchema := refusal.Remedy == remedyCorrect && !strings.HasPrefix(refusal.Field, "metadata")
			if isBySchema && !s.isUnserved() && !s.isRepeated {
				s.refusals[i].Fatal = false
				s.refusals[i].Remedy = "Correct it, unless the chart's hook upgrades its CRD first."
			}
		}
	}
}

// hasHookThatWritesCRDs looks among the first hooks for a pod, and for a role that lets it write CRDs.
func (p *plan) hasHookThatWritesCRDs() bool {
	hasPod := false
	hasRole := false
	for _, s := range p.steps {
		if s.phase == "pre" {
			hasPod = hasPod || runsPods(s.Ref)
			hasRole = hasRole || grantsWritingCRDs(s.object)
		}
	}
	return hasPod && hasRole
}

func grantsWritingCRDs(role *object) bool {
	if role.is("ClusterRoleBinding.rbac.authorization.k8s.io") {
		return textAt(role.body, "roleRef", "name") == "cluster-admin"
	}
	if !role.is("ClusterRole.rbac.authorization.k8s.io") {
		return false
	}
	return slices.ContainsFunc(listAt(role.body, "rules"), func(rule any) bool {
		return allows(rule, "resources", "customresourcedefinitions") && (allows(rule, "verbs", "patch") || allows(rule, "verbs", "update"))
	})
}

func allows(rule any, list, name string) bool {
	names := leaves(valueAt(rule, list))
	return slices.Contains(names, name) || slices.Contains(names, "*")
}

func runsPods(ref Ref) bool {
	return slices.ContainsFunc([]string{"Pod", "Job.batch", "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}, ref.is)
}

// isCustom reports whether a CRD could define the object's kind.
func isCustom(ref Ref) bool {
	group := ref.gvk().Group
	isKubernetes := builtIns().IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
	return strings.Contains(group, ".") && !isKubernetes
}

// isOverDefaultLimit reports whether a pod is invalid only for a limit that a LimitRange gave it.
func isOverDefaultLimit(s *step, v verdict) bool {
	if !s.is("Pod") || v.cause != causeInvalid {
		return false
	}
	hasOtherFault := slices.ContainsFunc(v.refusals, func(r Refusal) bool {
		return !strings.HasSuffix(r.Field, "resources.requests") || !strings.Contains(r.Reason, "must be less than or equal to")
	})
	containers := slices.Concat(listAt(s.body, "spec", "initContainers"), listAt(s.body, "spec", "containers"))
	return !hasOtherFault && !slices.ContainsFunc(containers, exceedsOwnLimit)
}

func exceedsOwnLimit(container any) bool {
	for name, limit := range mapAt(container, "resources", "limits") {
		request := quantityOf(valueAt(container, "resources", "requests", name))
		if request.Cmp(quantityOf(limit)) > 0 {
			return true
		}
	}
	return false
}

// quantityOf returns zero for a value that is no quantity.
func quantityOf(value any) resource.Quantity {
	quantity, _ := resource.ParseQuantity(fmt.Sprint(value))
	return quantity
}
