package objectdiff

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Compare makes a pair of two objects, of which one may be nil.
func (c *Comparer) Compare(deployed, next *resource.Resource) (Pair, error) {
	p := Pair{Deployed: deployed, Next: next}
	var volatile []string
	for _, side := range p.Sides() {
		volatile = append(volatile, side.Parsed.VolatileKeys()...)
	}
	p.Before = c.withoutVolatile(deployed, volatile)
	p.After = c.withoutVolatile(next, volatile)
	p.Equal = p.sidesAreEqual()
	if p.Equal {
		return p, nil
	}

	ignored, err := c.Paths(c.Ignore, p.Latest())
	if err != nil || len(ignored) == 0 {
		return p, err
	}
	p.Before, p.After = ignored.Remove(p.Before, p.After)
	p.Equal = p.sidesAreEqual()
	p.OnlyIgnored = p.Equal
	return p, nil
}

func (c *Comparer) withoutVolatile(r *resource.Resource, keys []string) *node {
	if r == nil {
		return nil
	}
	object := r.Parsed
	object.DropVolatile(keys, c.Stamped)
	return object.Node
}

// sidesAreEqual reports whether Kubernetes reads the two sides as the same object.
func (p Pair) sidesAreEqual() bool {
	if p.Deployed == nil || p.Next == nil {
		return false
	}
	before := WithEmptiesOf(p.Before, p.After)
	if p.Next.APIVersion != "v1" || p.Next.Kind != "Secret" {
		return yamledit.Equal(before, p.After)
	}
	a, b := ReadSecret(before), ReadSecret(p.After)
	return yamledit.Equal(a.Rest, b.Rest) && slices.EqualFunc(a.Data, b.Data, Datum.Equal)
}

// WithEmptiesOf returns n with no labels, or no annotations, spelled as like
// spells it: absent, null or {}. Helm 4 turns one into another.
func WithEmptiesOf(n, like *node) *node {
	if n == nil || like == nil {
		return n
	}
	for _, field := range [...]string{"labels", "annotations"} {
		metadata := yamledit.Get(n, "metadata")
		have := yamledit.Get(metadata, field)
		want := yamledit.Get(like, "metadata", field)
		if !IsEmpty(have) || !IsEmpty(want) {
			continue
		}
		if want != nil {
			n = yamledit.With(n, "metadata", yamledit.With(metadata, field, want))
		} else if have != nil {
			n = yamledit.With(n, "metadata", yamledit.Without(metadata, field))
		}
	}
	return n
}

// IsEmpty reports whether n is absent, null or {}.
func IsEmpty(n *node) bool {
	t := yamledit.TypeOf(n)
	return t == yamledit.Null || t == yamledit.Map && len(yamledit.Resolve(n).Content) == 0
}
