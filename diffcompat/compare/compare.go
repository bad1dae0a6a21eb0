// Package compare finds what differs between two renders of a Helm release,
// and reports it in helm-diff's formats.
//
// It compares values, as Kubernetes reads them: formatting, comments and
// volatile annotations are never a change, and never show as one.
package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat"
	"github.com/helm-stamp/helm-stamp/diffcompat/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Options say what is compared and how much of it is shown.
type Options struct {
	// Namespace is the release's, for objects that state none.
	Namespace string
	// NoHooks leaves out all hooks. Tests are left out unless IncludeTests is set.
	NoHooks, IncludeTests bool
	// Normalize shows objects with sorted keys and no comments.
	Normalize bool
	// ShowSecrets shows Secrets as written. ShowSecretsDecoded, which wins,
	// shows their data as text. With neither, values are masked.
	ShowSecrets, ShowSecretsDecoded bool
	// FindRenames pairs a removed object with an added one of its kind if less
	// than this fraction of the lines in their diff are changes.
	FindRenames float64
	// SuppressKinds and SuppressLines hide changes, which count all the same.
	SuppressKinds []string
	SuppressLines []*regexp.Regexp
	// Stamped lists annotations that are compared even if a side calls them volatile.
	Stamped []string
}

// Result is the outcome of a comparison.
type Result struct {
	changes []change
	options Options
}

// change is a pair that differs.
type change struct {
	pair
	key  diffcompat.Key
	view view
}

// Streams compares two streams, each a manifest followed by its hooks.
// A document that is the same in both may go unparsed.
func Streams(deployed, next []byte, o Options) (*Result, error) {
	s, err := read(deployed, next, o.Stamped)
	if err != nil {
		return nil, err
	}
	matched, removed, added := o.match(slices.DeleteFunc(s.deployed, o.skips), slices.DeleteFunc(s.next, o.skips))
	modified := slices.DeleteFunc(matched, func(m pair) bool { return m.equal })
	renamed, removed, added, err := o.findRenames(o.sorted(removed), o.sorted(added))
	if err != nil {
		return nil, err
	}
	removed = slices.DeleteFunc(removed, func(p pair) bool { return isKept(p.deployed) })

	r := &Result{options: o}
	var docs []manifest.Document
	for _, p := range slices.Concat(o.sorted(modified), renamed, removed, added) {
		r.changes = append(r.changes, change{pair: p, key: o.key(p.subject())})
		docs = append(docs, p.subject().Doc.Document)
	}
	err = manifest.Each(docs, func(i int) (err error) {
		r.changes[i].view, err = o.show(r.changes[i].pair)
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Changed reports whether any object differs, suppressed or not.
func (r *Result) Changed() bool { return len(r.changes) > 0 }

// Pending returns the added and changed objects that are not hooks. Their text
// is not masked.
func (r *Result) Pending() []diffcompat.Object {
	var objects []diffcompat.Object
	for _, c := range r.changes {
		if c.next != nil && c.next.Hook == "" {
			objects = append(objects, diffcompat.Object(c.next.Info))
		}
	}
	return objects
}

func (o Options) key(r *resource.Resource) diffcompat.Key {
	return diffcompat.Object(r.Info).Key(o.Namespace)
}

// skips does not take "pre-install,test" for a test, because a deploy runs it.
func (o Options) skips(r *resource.Resource) bool {
	isTest := r.Hook == "test" || r.Hook == "test-success"
	return o.NoHooks && r.Hook != "" || isTest && !o.IncludeTests
}

func (o Options) sorted(pairs []pair) []pair {
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return strings.Compare(o.key(a.subject()).String(), o.key(b.subject()).String())
	})
	return pairs
}

// isKept reports whether Helm leaves r in the cluster when the chart drops it.
func isKept(r *resource.Resource) bool {
	return r.Object.Annotation("helm.sh/resource-policy") == "keep"
}
