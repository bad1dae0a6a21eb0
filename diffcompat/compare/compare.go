// Package compare finds what differs between two renders of a Helm release,
// and reports it in helm-diff's formats or as Markdown.
//
// It compares values, as Kubernetes reads them: formatting, comments and
// volatile annotations are never a change, and never show as one.
package compare

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat"
	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/postrender"
)

type (
	node = yamledit.Node
	pair = objectdiff.Pair
)

// Options say what is compared and how much of it is shown.
type Options struct {
	// Namespace is the release's, for objects that state none.
	Namespace string
	// Release is the release's name, for rules that match on it and for the Markdown's title.
	Release string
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
	// Ignore lists fields that are neither shown nor counted. Mask lists fields
	// that are counted and hidden, even with ShowSecrets.
	Ignore, Mask []postrender.DiffFields
	// PodTemplates names further kinds whose pods restart when their template changes.
	PodTemplates []postrender.PodTemplate
	// ClusterScoped, if set, names the kinds that are matched without a namespace.
	ClusterScoped func(group, kind string) bool
	// Keeps, if set, says for each removed object whether Helm leaves it in the
	// cluster, which is no change. By default its annotations decide.
	Keeps func(removed []diffcompat.Object) ([]bool, error)
	// ByTemplate pairs objects by their template and their place in it, so that
	// two releases of one chart can be compared.
	ByTemplate bool
}

// comparison is Options, ready to run.
type comparison struct {
	Options
	comparer *objectdiff.Comparer
	masks    objectdiff.Rules
	veil     veil
	// titles name objects in place of their keys.
	titles map[*resource.Resource]string
	// origins tell the reader which is meant of several objects that share a key.
	origins map[*resource.Resource]string
	// homes say which release each object seems to be in, where a render holds several.
	homes map[*resource.Resource]home
}

func newComparison(o Options) (*comparison, error) {
	ignore, err := objectdiff.CompileRules("diff.ignore", o.Ignore)
	if err != nil {
		return nil, err
	}
	masks, err := objectdiff.CompileRules("diff.mask", o.Mask)
	if err != nil {
		return nil, err
	}
	comparer := &objectdiff.Comparer{
		Namespace:     o.Namespace,
		Release:       o.Release,
		Stamped:       o.Stamped,
		Ignore:        ignore,
		ClusterScoped: o.ClusterScoped,
	}
	return &comparison{Options: o, comparer: comparer, masks: masks, veil: newVeil()}, nil
}

// Streams compares two streams, each a manifest followed by its hooks.
// A document that is the same in both may go unparsed.
func Streams(deployed, next []byte, o Options) (*Result, error) {
	c, err := newComparison(o)
	if err != nil {
		return nil, err
	}
	if o.ByTemplate {
		return c.byTemplate(deployed, next)
	}
	sides, err := c.comparer.Read(deployed, next)
	if err != nil {
		return nil, err
	}
	before, after := c.selected(sides.Deployed), c.selected(sides.Next)
	return c.run(before, after, c.comparer.ByKey(before, after))
}

func (c *comparison) byTemplate(deployed, next []byte) (*Result, error) {
	before, after, err := objectdiff.Both(deployed, next, objectdiff.ReadAll)
	if err != nil {
		return nil, err
	}
	before, after = c.selected(before), c.selected(after)
	c.titles = map[*resource.Resource]string{}
	c.titleByTemplate(before)
	c.titleByTemplate(after)
	byTitle := func(r *resource.Resource) string { return c.titles[r] }
	return c.run(before, after, []objectdiff.Identity{byTitle})
}

// titleByTemplate numbers the objects of each template in the order of their keys, as helm-diff does.
func (c *comparison) titleByTemplate(resources []*resource.Resource) {
	sorted := slices.Clone(resources)
	slices.SortStableFunc(sorted, func(a, b *resource.Resource) int {
		return strings.Compare(a.Key(c.Namespace).String(), b.Key(c.Namespace).String())
	})
	count := map[string]int{}
	for _, r := range sorted {
		count[r.Source]++
		switch {
		case r.Source == "":
			c.titles[r] = r.Key(c.Namespace).String()
		case count[r.Source] == 1:
			c.titles[r] = r.Source
		default:
			c.titles[r] = fmt.Sprintf("%s %d", r.Source, count[r.Source])
		}
	}
}

// selected leaves out the hooks that are not compared. It does not take
// "pre-install,test" for a test, because a deploy runs it.
func (c *comparison) selected(resources []*resource.Resource) []*resource.Resource {
	return slices.DeleteFunc(resources, func(r *resource.Resource) bool {
		isTest := r.Hook == "test" || r.Hook == "test-success"
		return c.NoHooks && r.Hook != "" || isTest && !c.IncludeTests
	})
}

func (c *comparison) run(deployed, next []*resource.Resource, identities []objectdiff.Identity) (*Result, error) {
	pairs, err := c.comparer.Match(deployed, next, identities)
	if err != nil {
		return nil, err
	}
	if err := c.hide(pairs); err != nil {
		return nil, err
	}

	var modified, removed, added, onlyIgnored []pair
	for _, p := range pairs {
		switch {
		case p.OnlyIgnored:
			onlyIgnored = append(onlyIgnored, p)
		case p.Equal:
		case p.Next == nil:
			removed = append(removed, p)
		case p.Deployed == nil:
			added = append(added, p)
		default:
			modified = append(modified, p)
		}
	}
	renamed, removed, added, err := c.findRenames(c.sorted(removed), c.sorted(added))
	if err != nil {
		return nil, err
	}
	removed, kept, err := c.splitKept(removed)
	if err != nil {
		return nil, err
	}
	return c.result(slices.Concat(c.sorted(modified), renamed, removed, added), kept, onlyIgnored)
}

func (c *comparison) sorted(pairs []pair) []pair {
	titles := make(map[*resource.Resource]string, len(pairs))
	for _, p := range pairs {
		title := c.titles[p.Subject()]
		if title == "" {
			title = p.Subject().Key(c.Namespace).String()
		}
		titles[p.Subject()] = title
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return strings.Compare(titles[a.Subject()], titles[b.Subject()]) })
	return pairs
}

// splitKept sets apart the removed objects that Helm leaves in the cluster.
func (c *comparison) splitKept(pairs []pair) (removed, kept []pair, err error) {
	isKept, err := c.keeps(pairs)
	if err != nil {
		return nil, nil, err
	}
	for i, p := range pairs {
		if isKept[i] {
			kept = append(kept, p)
		} else {
			removed = append(removed, p)
		}
	}
	return removed, kept, nil
}

func (c *comparison) keeps(removed []pair) ([]bool, error) {
	isKept := make([]bool, len(removed))
	objects := make([]diffcompat.Object, len(removed))
	for i, p := range removed {
		// An upgrade reads this from the object itself. A List's own annotation counts only in an uninstall.
		isKept[i] = p.Deployed.Parsed.IsKept()
		objects[i] = p.Deployed.Object
	}
	if c.Keeps == nil || len(removed) == 0 {
		return isKept, nil
	}
	isKept, err := c.Keeps(objects)
	if err == nil && len(isKept) != len(removed) {
		err = fmt.Errorf("the Keeps option gave %d answers for %d objects", len(isKept), len(removed))
	}
	return isKept, err
}
