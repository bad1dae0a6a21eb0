package report

import (
	"slices"
	"strings"
)

// FindingKind says what a [Finding] is about.
type FindingKind int

// The kinds of finding, the most pressing first.
const (
	Failure FindingKind = iota + 1
	Redeploy
	Refusal
	Warning
	CRD
	Unchecked
)

// Finding is something to know about a deploy that is no change to an object.
type Finding struct {
	Kind                  FindingKind
	Object                string
	Field, Reason, Remedy string
	Fatal                 bool
}

// String returns the finding as one sentence or two.
func (f Finding) String() string {
	parts := slices.DeleteFunc([]string{f.label(), f.Object, f.Field, f.Reason}, func(part string) bool { return part == "" })
	text := strings.Join(parts, ": ")
	if f.Remedy != "" {
		text = strings.TrimSuffix(text, ".") + ". " + f.Remedy
	}
	return text
}

func (f Finding) label() string {
	switch {
	case f.Kind == Failure:
		return "Error"
	case f.Kind == Refusal && f.Fatal:
		return "Cannot be deployed"
	case f.Kind == Refusal:
		return "Will be refused"
	case f.Kind == Warning:
		return "Warning"
	case f.Kind == CRD:
		return "CRDs"
	case f.Kind == Unchecked:
		return "Not checked"
	}
	return ""
}

func (r *Report) findingsByKind() []Finding {
	sorted := slices.Clone(r.Findings)
	slices.SortStableFunc(sorted, func(a, b Finding) int { return int(a.Kind - b.Kind) })
	return sorted
}
