package postrender

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// securityConflict judges a default in the securityContext of spec: a container, or the pod itself.
func (s site) securityConflict(pod, spec *yamledit.Node, l *leaf) string {
	if len(l.keys) < 2 {
		return ""
	}
	key := l.keys[1]
	own, shared := yamledit.Get(spec, "securityContext"), yamledit.Get(pod, "securityContext")
	containers := []*yamledit.Node{spec}
	if s.list == "" {
		containers = containersOf(pod)
	}
	forbidsItsUser := func(container *yamledit.Node) bool { return s.forbidsItsUser(shared, container, key) }
	isForAnyOS := key == "runAsNonRoot" || key == "windowsOptions"
	switch {
	case !isForAnyOS && yamledit.Text(yamledit.Get(pod, "os", "name")) == "windows":
		return "a Windows pod cannot have it"
	case s.list != "" && s.overrides(yamledit.Get(shared, key), yamledit.Get(own, key)):
		return "the pod's securityContext says otherwise"
	case strings.HasSuffix(key, "Profile") && !isWholeProfile(yamledit.Get(own, key)):
		return "the profile is of another type"
	case key == "appArmorProfile" && hasAppArmorAnnotation(s.template):
		return "the pod sets its profile by an annotation"
	case (key == "runAsNonRoot" || key == "runAsUser") && slices.ContainsFunc(containers, forbidsItsUser):
		return "a container would run as user 0 and must not"
	case raisesOrForbidsPrivilege(l) && isFalse(yamledit.Get(own, "allowPrivilegeEscalation")) && isPrivileged(own):
		return "a privileged container cannot forbid escalation"
	}
	return ""
}

// overrides reports whether a container's value hides one that the chart or a patch gave the pod.
func (o *object) overrides(ofPod, ofContainer *yamledit.Node) bool {
	if isUnset(ofPod) || yamledit.Equal(ofPod, ofContainer) {
		return false
	}
	if yamledit.TypeOf(ofPod) != yamledit.Map {
		return !o.isDefault(ofPod)
	}
	return slices.ContainsFunc(leavesOf(ofPod, nil), func(l *leaf) bool { return !o.isDefault(l.value) })
}

func isWholeProfile(profile *yamledit.Node) bool {
	kind := itemField(profile, "type")
	return kind != "" && (kind == "Localhost") == (itemField(profile, "localhostProfile") != "")
}

func hasAppArmorAnnotation(template *yamledit.Node) bool {
	return slices.ContainsFunc(yamledit.Entries(yamledit.Get(template, "metadata", "annotations")), func(entry yamledit.Entry) bool {
		return strings.HasPrefix(entry.Name, "container.apparmor.security.beta.kubernetes.io/")
	})
}

// forbidsItsUser reports whether the site's value of key helps to demand non-root of a container that runs as user 0.
func (s site) forbidsItsUser(shared, container *yamledit.Node, key string) bool {
	own := yamledit.Get(container, "securityContext")
	if s.list == "" && !isUnset(yamledit.Get(own, key)) {
		return false // the pod's value does not reach this container
	}
	effective := func(key string) string { return cmp.Or(itemField(own, key), itemField(shared, key)) }
	return effective("runAsNonRoot") == "true" && effective("runAsUser") == "0"
}

func raisesOrForbidsPrivilege(l *leaf) bool {
	switch l.keys[len(l.keys)-1] {
	case "allowPrivilegeEscalation":
		return true
	case "privileged":
		return isTrue(l.value)
	case "add":
		return addsSysAdmin(l.value)
	}
	return false
}

func isPrivileged(securityContext *yamledit.Node) bool {
	return isTrue(yamledit.Get(securityContext, "privileged")) || addsSysAdmin(yamledit.Get(securityContext, "capabilities", "add"))
}

func addsSysAdmin(capabilities *yamledit.Node) bool {
	added := textsOf(yamledit.Items(capabilities))
	return slices.Contains(added, "SYS_ADMIN") || slices.Contains(added, "CAP_SYS_ADMIN")
}
