package postrender

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// volatile sets annotations and lists their keys, so that a diff which knows
// nothing of these rules can still ignore them.
type volatile []stamp

func (v volatile) apply(o *object) error {
	if len(v) == 0 {
		return nil
	}
	keys := o.VolatileKeys()
	for _, s := range v {
		keys = append(keys, s.key)
	}
	slices.Sort(keys)
	list := stamp{key: manifest.VolatileAnnotation, value: strings.Join(slices.Compact(keys), ",")}
	return stamps{annotations: append(slices.Clip(v), list)}.apply(o)
}
