package match

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Scope is what the objects do not say of themselves. A field is empty if it is unknown.
type Scope struct{ Release, Namespace string }

// NamespaceOf returns the object's own namespace, or else the release's.
func (s Scope) NamespaceOf(o *manifest.Object) string { return cmp.Or(o.Namespace(), s.Namespace) }

// The errors of a Match that asks for something that its [Scope] lacks.
var (
	ErrNoRelease   = errors.New("it matches on the release, whose name is unknown here; pass --release, or run helm through helm-stamp with a release name")
	ErrNoNamespace = errors.New("it matches on the namespace, and this object states none; pass --namespace, or run helm through helm-stamp")
)

// Matcher is a [Match] that is ready to run. It is safe for concurrent use.
type Matcher struct {
	spec                Match
	labels, annotations labels.Selector
	fields              []Condition
	anyOf               []*Matcher
}

// Compile checks m. If m is nil, the Matcher selects every object.
func Compile(m *Match) (*Matcher, error) {
	if m == nil {
		return &Matcher{}, nil
	}
	for _, globs := range []Globs{m.Group, m.Kind, m.Name, m.Namespace, m.Release, m.Source} {
		if err := globs.Validate(); err != nil {
			return nil, err
		}
	}
	err := validateGroupAndKind(m)
	if err != nil {
		return nil, err
	}
	out := &Matcher{spec: *m}
	if out.labels, err = m.Labels.parse(); err != nil {
		return nil, err
	}
	if out.annotations, err = m.Annotations.parse(); err != nil {
		return nil, err
	}
	for _, field := range m.Fields {
		condition, err := field.compile()
		if err != nil {
			return nil, err
		}
		out.fields = append(out.fields, condition)
	}
	if m.AnyOf != nil && len(m.AnyOf) == 0 {
		return nil, errEmptyList
	}
	for _, alternative := range m.AnyOf {
		matcher, err := Compile(&alternative)
		if err != nil {
			return nil, err
		}
		out.anyOf = append(out.anyOf, matcher)
	}
	return out, nil
}

// Matches reports whether m selects o.
func (m *Matcher) Matches(o *manifest.Object, scope Scope) (bool, error) {
	if m.spec.Release != nil && scope.Release == "" {
		return false, ErrNoRelease
	}
	if !m.spec.Release.Matches(scope.Release) || !m.matchesGroup(o.Group()) {
		return false, nil
	}
	if !m.spec.Kind.Matches(o.Kind) {
		return false, checkCase(m.spec.Kind, o.Kind)
	}
	if !m.matchesSource(o.Source) || !m.matchesMetadata(o) || !AllHold(m.fields, o.Node) {
		return false, nil
	}
	if matched, err := m.matchesNamespace(o, scope); !matched {
		return false, err
	}
	for _, alternative := range m.anyOf {
		if matched, err := alternative.Matches(o, scope); matched || err != nil {
			return matched, err
		}
	}
	return len(m.anyOf) == 0, nil
}

// CheckPaths returns an error for a field whose path runs into a list of o
// without an index. Its condition would give one answer whatever the list holds.
func (m *Matcher) CheckPaths(o *manifest.Object) error {
	if !m.spec.Kind.Matches(o.Kind) || !m.matchesGroup(o.Group()) {
		return nil
	}
	for _, field := range m.fields {
		if list := field.Path.ListWithoutIndex(o.Node); list != nil {
			return fmt.Errorf("%s is a list, so %s names nothing; give an index, as in %s", list, field.Path, list.Index(0))
		}
	}
	for _, alternative := range m.anyOf {
		if err := alternative.CheckPaths(o); err != nil {
			return err
		}
	}
	return nil
}

func (m *Matcher) matchesGroup(group string) bool {
	return m.spec.Group.Matches(group) || group == "" && slices.Contains(m.spec.Group, "core")
}

func (m *Matcher) matchesSource(source string) bool {
	_, inChart, _ := strings.Cut(source, "/")
	return m.spec.Source.Matches(source) || inChart != "" && m.spec.Source.Matches(inChart)
}

func (m *Matcher) matchesMetadata(o *manifest.Object) bool {
	switch {
	case m.spec.Name != nil && !m.spec.Name.Matches(o.Name()):
		return false
	case m.spec.Hook != nil && *m.spec.Hook != o.IsHook():
		return false
	case m.spec.Labels != "" && !m.labels.Matches(metadataMap(o, "labels")):
		return false
	}
	return m.spec.Annotations == "" || m.annotations.Matches(metadataMap(o, "annotations"))
}

func (m *Matcher) matchesNamespace(o *manifest.Object, scope Scope) (bool, error) {
	if m.spec.Namespace == nil {
		return true, nil
	}
	namespace := scope.NamespaceOf(o)
	if namespace == "" {
		return false, ErrNoNamespace
	}
	return m.spec.Namespace.Matches(namespace), nil
}

// stringMap lets a selector read a YAML map.
type stringMap struct{ node *yamledit.Node }

func metadataMap(o *manifest.Object, field string) stringMap {
	return stringMap{node: yamledit.Get(o.Node, "metadata", field)}
}

func (m stringMap) Has(key string) bool { return yamledit.Get(m.node, key) != nil }

func (m stringMap) Get(key string) string { return yamledit.Text(yamledit.Get(m.node, key)) }

func (m stringMap) Lookup(key string) (string, bool) { return m.Get(key), m.Has(key) }
