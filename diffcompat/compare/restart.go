package compare

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// restartsPods reports whether a change makes a controller replace running pods.
// It reads the objects whole, because an ignored path is deployed too.
func restartsPods(p pair) bool {
	if p.Deployed == nil || p.Next == nil || p.Next.Hook != "" {
		return false
	}
	rolling := []string{"CloneSet", "DaemonSet", "Deployment", "DeploymentConfig", "Rollout", "StatefulSet"}
	if !slices.Contains(rolling, p.Next.Kind) {
		return false
	}
	before := yamledit.Get(p.Deployed.Parsed.Node, "spec")
	after := yamledit.Get(p.Next.Parsed.Node, "spec")
	isHeldBack := yamledit.Text(yamledit.Get(after, "paused")) == "true" ||
		yamledit.Text(yamledit.Get(after, "replicas")) == "0" ||
		yamledit.Text(yamledit.Get(after, "updateStrategy", "type")) == "OnDelete"
	if isHeldBack {
		return false
	}
	template := yamledit.Get(after, "template")
	return !yamledit.Equal(objectdiff.WithEmptiesOf(yamledit.Get(before, "template"), template), template)
}
