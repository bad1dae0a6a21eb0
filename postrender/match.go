package postrender

import "github.com/helm-stamp/helm-stamp/internal/match"

type (
	// Match selects the objects for which all of its conditions hold:
	//
	//	Group, Kind, Name   Globs     the core group is "" or "core"; generateName stands in for a name
	//	Namespace, Release  Globs     the release's namespace stands in for a missing one
	//	Source              Globs     the template's path, with or without the chart's name
	//	Hook                *bool     only Helm hooks and tests, or only other objects
	//	Labels, Annotations Selector
	//	Fields              []Field
	//	AnyOf               []Match   holds if one of its items does
	Match = match.Match
	// Globs is a list of patterns, of which any may match. A "*" also matches "/".
	Globs = match.Globs
	// Selector is a Kubernetes label selector, such as "tier in (web, api)".
	Selector = match.Selector
	// Field is a condition on one field of an object:
	//
	//	Key      string    a path, such as spec.ports[0].name
	//	Operator Operator
	//	Values   Values    for In and NotIn
	Field = match.Field
	// Operator is the test of a [Field].
	Operator = match.Operator
	// Values are the texts that a [Field] is compared with.
	Values = match.Values
)

// The operators, which mean what they mean in a label selector.
const (
	Exists       = match.Exists
	DoesNotExist = match.DoesNotExist
	In           = match.In
	NotIn        = match.NotIn
)
