// Package match selects Kubernetes objects. Rules and diffs both use it.
package match

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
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
	// AnyOf holds if one of its items does. A list in place of a Match is short for it.
	AnyOf []Match `json:"anyOf,omitempty"`
}

// Globs matches text that any of its patterns matches. A "*" also matches "/".
type Globs []string

// Validate returns an error if a pattern is malformed, or the list is empty.
func (g Globs) Validate() error {
	if g != nil && len(g) == 0 {
		return errEmptyList
	}
	for _, pattern := range g {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("malformed pattern %q", pattern)
		}
	}
	return nil
}

var errEmptyList = errors.New("an empty list matches nothing")

// Matches reports whether a pattern matches text. Nil matches all text.
func (g Globs) Matches(text string) bool {
	if g == nil {
		return true
	}
	return slices.ContainsFunc(g, func(pattern string) bool {
		matched, _ := path.Match(hideSlashes(pattern), hideSlashes(text))
		return matched
	})
}

// hideSlashes lets the "*" of path.Match pass a slash.
func hideSlashes(text string) string { return strings.ReplaceAll(text, "/", "\x00") }

// Selector is a Kubernetes label selector in its text form.
type Selector string

// Validate returns an error if the selector is malformed.
func (s Selector) Validate() error {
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
