// Package objectdiff pairs the objects of two streams, and decides which pairs
// differ as Kubernetes reads them. It masks nothing, and prints nothing.
package objectdiff

import (
	"cmp"
	"fmt"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/pairing"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

type node = yamledit.Node

// Comparer holds what decides whether two objects are the same.
type Comparer struct {
	// Namespace and Release are the release's, if known.
	Namespace, Release string
	// Stamped lists annotations that are compared even if a side calls them volatile.
	Stamped []string
	Ignore  Rules
	// ClusterScoped, if set, names the kinds whose namespace is no part of their identity.
	ClusterScoped func(group, kind string) bool
}

// Pair is an object in two revisions. One side is nil if it is added or removed.
type Pair struct {
	Deployed, Next *resource.Resource
	// Before and After are what is compared: the two sides without volatile
	// annotations and ignored paths.
	Before, After *node
	Equal         bool
	// OnlyIgnored marks a pair that is equal thanks to the ignored paths.
	OnlyIgnored bool
}

// Subject is the side that names the pair in a report.
func (p Pair) Subject() *resource.Resource { return cmp.Or(p.Deployed, p.Next) }

// Latest is the next side, or the deployed one of a removed object.
func (p Pair) Latest() *resource.Resource { return cmp.Or(p.Next, p.Deployed) }

// Sides returns the one or two sides that exist.
func (p Pair) Sides() []*resource.Resource {
	if p.Deployed == nil || p.Next == nil {
		return []*resource.Resource{p.Subject()}
	}
	return []*resource.Resource{p.Deployed, p.Next}
}

// Identity says which objects may be paired.
type Identity = func(*resource.Resource) string

// Key is the identity that the cluster gives an object.
func (c *Comparer) Key(r *resource.Resource) string {
	key := r.Key(c.Namespace)
	if c.ClusterScoped != nil && c.ClusterScoped(r.Parsed.Group(), r.Kind) {
		key.Namespace = ""
	}
	return fmt.Sprintf("%q %q %q %q %q", r.Release, key.Namespace, key.Name, key.Kind, key.API)
}

// ByKey returns the identities that pair objects by [Comparer.Key]. Several may
// share a key, as hooks do, so the most alike are paired first and none is lost.
func (c *Comparer) ByKey(deployed, next []*resource.Resource) []Identity {
	keys := make(map[*resource.Resource]string, len(deployed)+len(next))
	shared := map[string]bool{}
	for _, side := range [][]*resource.Resource{deployed, next} {
		seen := map[string]bool{}
		for _, r := range side {
			key := c.Key(r)
			keys[r] = key
			shared[key] = shared[key] || seen[key]
			seen[key] = true
		}
	}
	byValue := func(r *resource.Resource) string {
		if !shared[keys[r]] {
			return keys[r]
		}
		return keys[r] + string(yamledit.JSON(c.withoutVolatile(r, r.Parsed.VolatileKeys())))
	}
	return []Identity{
		byValue,
		func(r *resource.Resource) string { return fmt.Sprintln(keys[r], r.Hook, r.Parsed.Name()) },
		func(r *resource.Resource) string { return fmt.Sprintln(keys[r], r.Hook == "") },
		func(r *resource.Resource) string { return keys[r] },
	}
}

// Match pairs objects by each identity in turn, and compares each pair. The
// pairs are in the order of next, and the removed objects follow.
func (c *Comparer) Match(deployed, next []*resource.Resource, identities []Identity) ([]Pair, error) {
	partners := pairing.Match(next, deployed, identities...)
	pairs := make([]Pair, len(next))
	for i, partner := range partners {
		pairs[i].Next = next[i]
		if partner != pairing.None {
			pairs[i].Deployed = deployed[partner]
		}
	}
	for _, removed := range pairing.Unmatched(deployed, partners) {
		pairs = append(pairs, Pair{Deployed: removed})
	}
	err := Each(pairs, func(i int) (err error) {
		pairs[i], err = c.Compare(pairs[i].Deployed, pairs[i].Next)
		return err
	})
	return pairs, err
}

// Each calls do with the index of each pair, on all cores.
func Each(pairs []Pair, do func(i int) error) error {
	docs := make([]manifest.Document, len(pairs))
	for i, p := range pairs {
		docs[i].Text = p.Subject().Text
	}
	return manifest.Each(docs, do)
}
