package krmfn

import (
	"errors"
	"regexp"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Failure is one fault that the rules found.
type Failure struct {
	// Item is the object at fault, or nil.
	Item *yamledit.Node
	Err  error
}

// Error leaves out the line, which is one in a stream that only the rules have seen.
func (f Failure) Error() string { return withoutLines(f.Err.Error()) }

func (f Failure) Unwrap() error { return f.Err }

// Failures is all that made a run fail.
type Failures []Failure

func (all Failures) Error() string { return errors.Join(all.Unwrap()...).Error() }

func (all Failures) Unwrap() []error {
	errs := make([]error, len(all))
	for i, f := range all {
		errs[i] = f
	}
	return errs
}

func (s *stream) failures(err error) Failures {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all Failures
		for _, one := range joined.Unwrap() {
			all = append(all, s.failures(one)...)
		}
		return all
	}
	failure := Failure{Err: err}
	if located, ok := errors.AsType[*manifest.Error](err); ok && located.Template == "" {
		failure.Item = s.itemAt(located.Line)
	}
	return Failures{failure}
}

func withoutLines(message string) string {
	if !strings.Contains(message, ", line ") {
		return message
	}
	return regexp.MustCompile(`, line \d+: `).ReplaceAllString(message, ": ")
}
