package postrender

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/match"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// conflict says why the default l, which spec holds, would make the pod invalid
// or override the chart by a side door. It is empty if it would not.
func (s site) conflict(spec *yamledit.Node, l *leaf) string {
	pod := spec
	if s.list != "" {
		pod = yamledit.Get(s.template, "spec")
	}
	switch l.keys[0] {
	case "resources":
		return s.resourceConflict(pod, spec, l)
	case "securityContext":
		return s.securityConflict(pod, spec, l)
	case "livenessProbe", "readinessProbe", "startupProbe", "lifecycle":
		return s.handlerConflict(spec, l)
	}
	if s.list != "" {
		return ""
	}
	return s.podConflict(pod, l)
}

func isTrue(n *yamledit.Node) bool { return yamledit.Text(n) == "true" }

func isFalse(n *yamledit.Node) bool { return yamledit.Text(n) == "false" }

func containersOf(pod *yamledit.Node) []*yamledit.Node {
	return slices.Concat(yamledit.Items(yamledit.Get(pod, "initContainers")), yamledit.Items(yamledit.Get(pod, "containers")))
}

func (s site) handlerConflict(container *yamledit.Node, l *leaf) string {
	if s.list == "initContainers" && itemField(container, "restartPolicy") != "Always" {
		return "an init container cannot have one"
	}
	holder := yamledit.Get(container, l.keys[0])
	if l.keys[0] == "lifecycle" {
		if len(l.keys) < 3 {
			return ""
		}
		holder = yamledit.Get(holder, l.keys[1])
	}
	var present []string
	for _, handler := range []string{"exec", "grpc", "httpGet", "sleep", "tcpSocket"} {
		if yamledit.TypeOf(yamledit.Get(holder, handler)) == yamledit.Map {
			present = append(present, handler)
		}
	}
	isHandler := slices.ContainsFunc(present, func(handler string) bool { return slices.Contains(l.keys, handler) })
	switch {
	case len(present) == 0:
		return "it would have no handler"
	case len(present) > 1 && isHandler:
		return "the container has another handler"
	}
	for _, handler := range []string{"grpc", "httpGet", "tcpSocket"} {
		if slices.Contains(l.keys, handler) && isUnset(yamledit.Get(holder, handler, "port")) {
			return "it would have no port"
		}
	}
	return ""
}

func (s site) podConflict(pod *yamledit.Node, l *leaf) string {
	has := func(key string) bool { return !isUnset(yamledit.Get(pod, key)) }
	on := func(key string) bool { return isTrue(yamledit.Get(pod, key)) }
	among := func(keys ...string) bool { return slices.Contains(keys, l.keys[0]) }
	sharesHost := on("hostIPC") || on("hostNetwork") || on("hostPID")
	switch {
	case among("priority", "priorityClassName") && has("priority") && has("priorityClassName"):
		return "the pod has its own priority"
	case among("serviceAccount", "serviceAccountName") && has("serviceAccount") && has("serviceAccountName"):
		return "the pod names its service account"
	case among("hostPID", "shareProcessNamespace") && on("hostPID") && on("shareProcessNamespace"):
		return "hostPID and shareProcessNamespace exclude each other"
	case among("hostUsers", "hostIPC", "hostNetwork", "hostPID") && isFalse(yamledit.Get(pod, "hostUsers")) && sharesHost:
		return "a pod in a namespace of the host needs the host's users"
	case among("dnsPolicy") && yamledit.Text(l.value) == "None" && isUnset(yamledit.Get(pod, "dnsConfig", "nameservers")):
		return "the pod has no name servers"
	case among("activeDeadlineSeconds") && (s.Group() == "apps" || s.Kind == "ReplicationController"):
		return "pods of this kind cannot have a deadline"
	case among("automountServiceAccountToken") && s.overridesServiceAccount(pod, l.value):
		return "the pod's service account says otherwise"
	case among("nodeSelector") && len(l.keys) == 2 && choosesNodesBy(pod, l.keys[1]):
		return "the pod chooses its nodes by that label already"
	}
	return ""
}

// choosesNodesBy reports whether the pod says, other than in its nodeSelector, what it wants of a label.
func choosesNodesBy(pod *yamledit.Node, label string) bool {
	if label == "kubernetes.io/os" && !isUnset(yamledit.Get(pod, "os", "name")) {
		return yamledit.Text(yamledit.Get(pod, "os", "name")) != yamledit.Text(yamledit.Get(pod, "nodeSelector", label))
	}
	terms := yamledit.Get(pod, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
	for _, term := range yamledit.Items(terms) {
		for _, r := range parseSelector(term) {
			if r.key == label && !r.Holds(yamledit.Get(pod, "nodeSelector")) {
				return true
			}
		}
	}
	return false
}

// tokenSettings has, by name, the service accounts of the stream that say whether pods get their token.
type tokenSettings map[string][]tokenSetting

type tokenSetting struct {
	namespace string
	mounts    bool
}

func readTokenSettings(docs []manifest.Document, scope match.Scope) tokenSettings {
	const key = "automountServiceAccountToken"
	settings := tokenSettings{}
	for _, doc := range docs {
		if !bytes.Contains(doc.Text, []byte(key)) || manifest.IsCRDFile(doc.Source) {
			continue
		}
		parsed, err := doc.Parse()
		if err != nil {
			continue // the run reports it
		}
		for _, o := range parsed.Objects {
			if value := yamledit.Get(o.Node, key); o.Kind == "ServiceAccount" && !isUnset(value) {
				settings[o.Name()] = append(settings[o.Name()], tokenSetting{namespace: scope.NamespaceOf(o), mounts: isTrue(value)})
			}
		}
	}
	return settings
}

func (s site) overridesServiceAccount(pod, mounts *yamledit.Node) bool {
	name := cmp.Or(itemField(pod, "serviceAccountName"), itemField(pod, "serviceAccount"), "default")
	return slices.ContainsFunc(s.run.tokenSettings()[name], func(setting tokenSetting) bool {
		return mayBeOneNamespace(setting.namespace, s.namespace()) && setting.mounts != isTrue(mounts)
	})
}
