package match

import "slices"

// Class is a set of objects, known only by what they share. A zero field may be anything.
type Class struct {
	Release string
	Kind    string
	// Hooks is set if the objects are all Helm hooks.
	Hooks bool
}

// Share is how much of a [Class] a [Matcher] selects.
type Share int

// The shares, from least to most.
const (
	None Share = iota
	// Some means that only a look at each object can tell.
	Some
	All
)

// Selects tells how much of class m selects, before any object is read.
func (m *Matcher) Selects(class Class) Share {
	share := min(m.spec.Release.share(class.Release), m.spec.Kind.share(class.Kind), m.hookShare(class))
	if m.hasOtherConditions() {
		share = min(share, Some)
	}
	if len(m.anyOf) == 0 {
		return share
	}
	best := None
	for _, alternative := range m.anyOf {
		best = max(best, alternative.Selects(class))
	}
	return min(share, best)
}

func (g Globs) share(known string) Share {
	switch {
	case g != nil && known == "":
		return Some
	case g.Matches(known):
		return All
	}
	return None
}

func (m *Matcher) hookShare(class Class) Share {
	switch {
	case m.spec.Hook == nil:
		return All
	case !class.Hooks:
		return Some
	case *m.spec.Hook:
		return All
	}
	return None
}

// hasOtherConditions reports whether m asks for more than a [Class] knows.
func (m *Matcher) hasOtherConditions() bool {
	spec := m.spec
	hasGlobs := spec.Group != nil || spec.Name != nil || spec.Namespace != nil || spec.Source != nil
	return hasGlobs || spec.Labels != "" || spec.Annotations != "" || len(spec.Fields) > 0
}

// UsesRelease reports whether m has a condition on the release.
func (m *Matcher) UsesRelease() bool {
	return m.spec.Release != nil || slices.ContainsFunc(m.anyOf, (*Matcher).UsesRelease)
}

// ReadsBody reports whether m may look past an object's metadata.
func (m *Matcher) ReadsBody() bool {
	return len(m.fields) > 0 || slices.ContainsFunc(m.anyOf, (*Matcher).ReadsBody)
}

// NamesKind reports whether m spells out kind, rather than reaching it by a wildcard.
func (m *Matcher) NamesKind(kind string) bool {
	if slices.Contains(m.spec.Kind, kind) {
		return true
	}
	return slices.ContainsFunc(m.anyOf, func(alternative *Matcher) bool { return alternative.NamesKind(kind) })
}
