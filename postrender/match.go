package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Match selects the objects for which all of its conditions hold.
type Match struct {
	// Group is the API group. The core group is "" or "core".
	Group Globs `json:"group,omitempty"`
	// Kind is the object's kind.
	Kind Globs `json:"kind,omitempty"`
	// Name is the object's name, or its generateName.
	Name Globs `json:"name,omitempty"`
	// Namespace is the object's namespace, or the release's if it states none.
	Namespace Globs `json:"namespace,omitempty"`
	// Release is the name of the Helm release.
	Release Globs `json:"release,omitempty"`
	// Source is the template's path, with or without the chart's name.
	Source Globs `json:"source,omitempty"`
	// Hook selects only Helm hooks and tests, or only other objects.
	Hook *bool `json:"hook,omitempty"`
	// Labels is a Kubernetes selector, such as "tier in (web, api)".
	Labels Selector `json:"labels,omitempty"`
	// Annotations is a Kubernetes selector, applied to the annotations.
	Annotations Selector `json:"annotations,omitempty"`
	// Fields are conditions on any field.
	Fields []Field `json:"fields,omitempty"`
}

// Globs matches text that any of its patterns matches. A "*" also matches "/".
type Globs []string

func (g Globs) check() error {
	if g != nil && len(g) == 0 {
		return errors.New("an empty list matches nothing")
	}
	for _, pattern := range g {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("malformed pattern %q", pattern)
		}
	}
	return nil
}

func (g Globs) matches(s string) bool {
	const slash = "\x00" // hides "/" from path.Match
	return g == nil || slices.ContainsFunc(g, func(pattern string) bool {
		matched, _ := path.Match(strings.ReplaceAll(pattern, "/", slash), strings.ReplaceAll(s, "/", slash))
		return matched
	})
}

// Selector is a Kubernetes label selector in its text form.
type Selector string

func (s Selector) check() error {
	_, err := s.parse()
	return err
}

func (s Selector) parse() (labels.Selector, error) {
	selector, err := labels.Parse(string(s))
	if err != nil {
		return nil, fmt.Errorf("malformed selector %q: %w", s, err)
	}
	return selector, nil
}

// stringMap lets a selector read a YAML map.
type stringMap struct{ node *yamledit.Node }

func (m stringMap) Has(key string) bool { return yamledit.Get(m.node, key) != nil }

func (m stringMap) Get(key string) string { return yamledit.Text(yamledit.Get(m.node, key)) }

func (m stringMap) Lookup(key string) (string, bool) { return m.Get(key), m.Has(key) }

// matcher is a Match that is ready to run. A nil matcher has no conditions.
type matcher struct {
	Match
	labels, annotations labels.Selector
	fields              []condition
}

func (m *Match) compile() (*matcher, error) {
	if m == nil {
		return nil, nil
	}
	for _, pattern := range slices.Concat(m.Group, m.Kind) {
		if strings.ContainsAny(pattern, ",/| ") {
			return nil, fmt.Errorf("no group or kind is like %q; give several as a list, and a group without its version", pattern)
		}
	}
	out := &matcher{Match: *m}
	var labelsErr, annotationsErr error
	out.labels, labelsErr = m.Labels.parse()
	out.annotations, annotationsErr = m.Annotations.parse()
	for _, field := range m.Fields {
		c, err := field.compile()
		if err != nil {
			return nil, err
		}
		out.fields = append(out.fields, c)
	}
	return out, cmp.Or(labelsErr, annotationsErr, m.Group.check(), m.Kind.check(), m.Name.check(), m.Namespace.check(), m.Release.check(), m.Source.check())
}

func (m *matcher) usesRelease() bool { return m != nil && m.Release != nil }

func (m *matcher) usesNamespace() bool { return m != nil && m.Namespace != nil }

func (m *matcher) usesFields() bool { return m != nil && len(m.Fields) > 0 }

func (m *matcher) allowsRelease(release string) bool { return m == nil || m.Release.matches(release) }

func (m *matcher) looksAtObject() bool {
	return len(m.Group)+len(m.Kind)+len(m.Name)+len(m.Namespace)+len(m.Source)+len(m.Labels)+len(m.Annotations)+len(m.Fields) > 0 || m.Hook != nil
}

func (m *matcher) isEmpty() bool { return !m.usesRelease() && !m.looksAtObject() }

// isOnlyRelease reports whether m selects all of release.
func (m *matcher) isOnlyRelease(release string) bool {
	return m.usesRelease() && m.allowsRelease(release) && !m.looksAtObject()
}

func (m *matcher) matches(o *object) (bool, error) {
	holds := m.Kind.matches(o.Kind) && m.allowsRelease(o.run.options.Release) &&
		(m.Name == nil || m.Name.matches(o.Name())) &&
		(m.Group.matches(o.Group()) || o.Group() == "" && slices.Contains(m.Group, "core")) &&
		(m.Source.matches(o.Source) || m.Source.matches(o.Source[strings.IndexByte(o.Source, '/')+1:])) &&
		(m.Hook == nil || *m.Hook == o.IsHook()) &&
		(m.Labels == "" || m.labels.Matches(stringMap{yamledit.Get(o.Node, "metadata", "labels")})) &&
		(m.Annotations == "" || m.annotations.Matches(stringMap{yamledit.Get(o.Node, "metadata", "annotations")})) &&
		allHold(m.fields, o.Node)
	if !holds || m.Namespace == nil {
		return holds, nil
	}
	if o.namespace() == "" {
		return false, errors.New("it matches on the namespace, and this object states none; pass --namespace, or run helm through helm-stamp")
	}
	return m.Namespace.matches(o.namespace()), nil
}

func (r *rule) selects(o *object) (bool, error) {
	if r.match != nil {
		if matched, err := r.match.matches(o); !matched {
			return false, err
		}
	}
	if r.exclude == nil {
		return true, nil
	}
	excluded, err := r.exclude.matches(o)
	return !excluded, err
}

// UsesNamespace reports whether a rule of r matches on the namespace.
func (r Rules) UsesNamespace() bool {
	return slices.ContainsFunc(r.Rules, func(rule Rule) bool {
		compiled, _ := rule.compile() // New reports the error
		return compiled.match.usesNamespace() || compiled.exclude.usesNamespace()
	})
}
