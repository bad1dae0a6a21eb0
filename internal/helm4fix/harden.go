package helm4fix

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// kyamlAnnotations are the encoder's own bookkeeping. Helm 4 copies or drops them on each pass.
var kyamlAnnotations = []string{
	"config.kubernetes.io/index", "config.kubernetes.io/path", "config.k8s.io/id", "internal.config.kubernetes.io/index",
	"internal.config.kubernetes.io/path", "internal.config.kubernetes.io/id", "internal.config.kubernetes.io/seqindent",
}

// harden restyles the scalars that Helm 4 would change on its second pass.
func harden(o *manifest.Object) error {
	for _, key := range kyamlAnnotations {
		if value := yamledit.Get(o.Node, "metadata", "annotations", key); value != nil {
			return o.Errorf(value, "Helm 4 changes the annotation %s after any post-renderer; remove it with a patch", key)
		}
	}
	o.Node = yamledit.Walk(o.Node, func(_ string, n *yamledit.Node) *yamledit.Node {
		switch {
		case n.Kind != yaml.ScalarNode || n.Style&yaml.DoubleQuotedStyle != 0 || !strings.Contains(n.Value, "\n") && !yamledit.IsBlock(n):
			return n
		case n.Value == "" || isIndented(n.Value) || n.Value[0] == '\n' || strings.HasSuffix(n.Value, "\n\n"):
			return yamledit.NewStyled(yamledit.Text(n), yaml.DoubleQuotedStyle)
		case isFragileFold(n):
			return yamledit.NewStyled(yamledit.Text(n), yaml.LiteralStyle)
		}
		return n
	})
	return nil
}
