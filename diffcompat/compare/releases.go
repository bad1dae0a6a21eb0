package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// "helmfile template" prints its releases one after another, and marks neither
// where one starts nor its namespace. This file reads both from the objects.

// installOrder is the order in which Helm prints the kinds of a release. Other kinds follow, then hooks.
const installOrder = `PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy
	PodDisruptionBudget ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim
	CustomResourceDefinition ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList
	RoleBinding RoleBindingList Service DaemonSet Pod ReplicationController ReplicaSet Deployment
	HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService`

// home is what the objects of a release say of its namespace and its name. Either may be empty.
type home struct{ namespace, label string }

// findHomes returns the home of each object on the two sides.
func findHomes(before, after []*resource.Resource) map[*resource.Resource]home {
	homes := map[*resource.Resource]home{}
	for _, release := range slices.Concat(splitReleases(before), splitReleases(after)) {
		shared := home{
			namespace: mostCommon(release, func(r *resource.Resource) string { return r.Namespace }),
			label:     mostCommon(release, releaseLabel),
		}
		for _, r := range release {
			homes[r] = home{namespace: shared.namespace, label: cmp.Or(releaseLabel(r), shared.label)}
		}
	}
	return homes
}

// splitReleases starts a release wherever the chart changes, Helm's order
// starts again, or a template renders an object for the second time.
func splitReleases(resources []*resource.Resource) [][]*resource.Resource {
	type rendered struct{ source, kind, namespace, name, hook string }
	kinds := strings.Fields(installOrder)
	var releases [][]*resource.Resource
	var seen map[rendered]bool
	var lastInOrder *resource.Resource // nil while the release has none
	for _, r := range resources {
		this := rendered{source: r.Source, kind: r.Kind, namespace: r.Namespace, name: r.Name, hook: r.Hook}
		isInOrder := !isAddedByRule(r) || placeInRelease(r, kinds) == beforeAll
		breaksOrder := isInOrder && lastInOrder != nil && !mayFollow(r, lastInOrder, kinds)
		if len(releases) == 0 || seen[this] || breaksOrder {
			releases = append(releases, nil)
			seen = map[rendered]bool{}
			lastInOrder = nil
		}
		last := len(releases) - 1
		releases[last] = append(releases[last], r)
		seen[this] = true
		if isInOrder {
			lastInOrder = r
		}
	}
	return releases
}

// isAddedByRule reports whether r comes from an "add" rule. Such objects are not in Helm's order.
func isAddedByRule(r *resource.Resource) bool {
	return strings.HasSuffix(r.Source, "/templates/helm-stamp-add.yaml")
}

// mayFollow reports whether Helm could print r after previous in one release.
// An object that names no template follows nothing, so it speaks only for itself.
func mayFollow(r, previous *resource.Resource, kinds []string) bool {
	chart, _, _ := strings.Cut(r.Source, "/")
	isSameChart := r.File == previous.File && strings.HasPrefix(previous.Source, chart+"/")
	return isSameChart && placeInRelease(r, kinds) >= placeInRelease(previous, kinds)
}

const beforeAll = -1

func placeInRelease(r *resource.Resource, kinds []string) int {
	place := slices.Index(kinds, yamledit.Text(yamledit.Get(r.Doc.Root(), "kind")))
	switch {
	case !strings.Contains(r.Source, "/templates/"): // from crds/
		return beforeAll
	case isAddedByRule(r) && (r.Kind == "Namespace" || r.Kind == "CustomResourceDefinition"):
		return beforeAll
	case r.Hook != "":
		return len(kinds) + 1
	case place < 0:
		return len(kinds)
	}
	return place
}

// mostCommon returns the text that most of resources have, leaving aside those that have none.
func mostCommon(resources []*resource.Resource, textOf func(*resource.Resource) string) string {
	count := map[string]int{}
	best := ""
	for _, r := range resources {
		text := textOf(r)
		if text == "" {
			continue
		}
		count[text]++
		if count[text] > count[best] {
			best = text
		}
	}
	return best
}

func releaseLabel(r *resource.Resource) string {
	labels := yamledit.Get(r.Parsed.Node, "metadata", "labels")
	instance := yamledit.Text(yamledit.Get(labels, "app.kubernetes.io/instance"))
	return cmp.Or(instance, yamledit.Text(yamledit.Get(labels, "release")))
}

// fillInNamespaces gives the namespace of its release to each object that states
// none and would collide with one in another namespace. That namespace is a
// guess, so objects that do not collide are left without it.
func (c *comparison) fillInNamespaces(before, after []*resource.Resource) {
	collides := map[string]bool{}
	hasUnknown := map[string]bool{}
	for _, side := range [][]*resource.Resource{before, after} {
		lastSeenIn := map[string]string{}
		for _, r := range side {
			key := c.comparer.Key(r)
			namespace := cmp.Or(r.Namespace, c.homes[r].namespace)
			if namespace == "" {
				hasUnknown[key] = true
			}
			if other, seen := lastSeenIn[key]; seen && other != namespace {
				collides[key] = true
			}
			lastSeenIn[key] = namespace
		}
	}
	for _, r := range slices.Concat(before, after) {
		key := c.comparer.Key(r)
		if r.Namespace == "" && collides[key] && !hasUnknown[key] {
			r.Namespace = c.homes[r].namespace
		}
	}
}
