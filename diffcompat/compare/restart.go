package compare

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/fieldpath"
	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// operatorPodFields are the fields of spec that the Prometheus operator puts
// into its pods. The others go into a configuration that the pods reload.
const operatorPodFields = `additionalArgs additionalPeers affinity alertDropLabels alertQueryUrl alertmanagersUrl
	automountServiceAccountToken baseImage configMaps containers dnsConfig dnsPolicy enableAdminAPI enableFeatures
	enableOTLPReceiver enableRemoteWriteReceiver enableServiceLinks externalPrefix externalUrl hostAliases hostNetwork
	hostUsers image imagePullPolicy imagePullSecrets initContainers listenLocal logFormat logLevel nodeSelector
	podMetadata portName priorityClassName query queryEndpoints resources retention retentionSize routePrefix secrets
	securityContext serviceAccountName sha storage tag terminationGracePeriodSeconds thanos tolerations
	topologySpreadConstraints version volumeMounts volumes walCompression`

// podPaths returns the paths in r at which a change restarts running pods. A
// Job, a CronJob or a ReplicaSet has none: only its later pods get the change.
func (c *comparison) podPaths(r *resource.Resource) []string {
	group := r.Parsed.Group()
	var paths []string
	switch r.Kind {
	case "CloneSet", "DaemonSet", "Deployment", "DeploymentConfig", "Rollout", "StatefulSet":
		paths = []string{"spec.template"}
	case "Configuration", "Service":
		if group == "serving.knative.dev" {
			paths = []string{"spec.template"}
		}
	case "Pod":
		paths = []string{"spec.containers[*].image"}
	case "Alertmanager", "Prometheus", "PrometheusAgent", "ThanosRuler":
		if group == "monitoring.coreos.com" {
			paths = operatorPodPaths(r.Kind)
		}
	}
	for _, template := range c.PodTemplates {
		if template.Group == group && template.Kind == r.Kind {
			paths = append(paths, template.Path)
		}
	}
	return paths
}

func operatorPodPaths(kind string) []string {
	var paths []string
	for field := range strings.FieldsSeq(operatorPodFields) {
		paths = append(paths, "spec."+field)
	}
	if kind == "Alertmanager" { // each pod's arguments list its peers
		paths = append(paths, "spec.replicas")
	}
	return paths
}

// restartPaths returns the paths whose change restarts the pods of p, if any.
// It reads the objects whole, because an ignored path is deployed too.
func (c *comparison) restartPaths(p pair) []fieldpath.Path {
	if p.Deployed == nil || p.Next == nil || p.Next.Hook != "" {
		return nil
	}
	before, after := p.Deployed.Parsed.Node, p.Next.Parsed.Node
	if isScaledToZero(before) || isScaledToZero(after) || isHeldBack(after) {
		return nil
	}
	var changed []fieldpath.Path
	for _, text := range c.podPaths(p.Next) {
		path, err := fieldpath.Parse(text)
		if err != nil {
			continue // loading the rules has checked their paths
		}
		at := fieldpath.Set{path}
		if !slices.EqualFunc(at.Find(before), at.Find(after), isSameForPods) {
			changed = append(changed, path)
		}
	}
	return changed
}

func isSameForPods(before, after *node) bool {
	return yamledit.Equal(objectdiff.WithEmptiesOf(before, after), after)
}

func isScaledToZero(object *node) bool {
	return yamledit.Text(yamledit.Get(object, "spec", "replicas")) == "0"
}

func isHeldBack(object *node) bool {
	isPaused := yamledit.Text(yamledit.Get(object, "spec", "paused")) == "true"
	return isPaused || yamledit.Text(yamledit.Get(object, "spec", "updateStrategy", "type")) == "OnDelete"
}
