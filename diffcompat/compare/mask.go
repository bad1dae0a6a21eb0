package compare

import (
	"bytes"
	"slices"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/report"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/pairing"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// veil is what a comparison must not show.
type veil struct {
	values objectdiff.Hidden
	// docs says how much is hidden in each document that has been searched.
	docs map[*manifest.Parsed]secrecy
}

type secrecy int

const (
	nothingHidden secrecy = iota
	checksumHidden
	// valuesHidden keeps the document's text from being quoted: a comment or an overridden key may hold a secret.
	valuesHidden
)

func newVeil() veil { return veil{values: objectdiff.Hidden{}, docs: map[*manifest.Parsed]secrecy{}} }

func (v veil) secrecyOf(p pair) secrecy { return max(v.docs[p.Subject().Doc], v.docs[p.Latest().Doc]) }

func (v veil) covers(p pair) bool { return v.secrecyOf(p) > nothingHidden }

func (v veil) isSensitive(p pair) bool { return v.secrecyOf(p) == valuesHidden }

// hide adds to the veil what must be hidden of pairs. Equal pairs count too, as
// an alias may carry their values into another item of their List.
func (c *comparison) hide(pairs []pair) error {
	for _, p := range pairs {
		if p.Equal && !p.Subject().InList() && !p.Latest().InList() {
			continue
		}
		for _, side := range p.Sides() {
			c.hideDocument(side.Doc)
		}
		if err := c.hideMasked(p); err != nil {
			return err
		}
		if c.masksSecrets() && len(c.Ignore) > 0 && c.veil.isSensitive(p) {
			// Ignoring a path inside a text makes a new text.
			c.veil.values.AddSecrets(p.Before)
			c.veil.values.AddSecrets(p.After)
		}
	}
	return nil
}

func (c *comparison) hideDocument(doc *manifest.Parsed) {
	if _, searched := c.veil.docs[doc]; searched || !c.masksSecrets() {
		return
	}
	level := nothingHidden
	if bytes.Contains(doc.Text, []byte(postrender.ChecksumAnnotation)) {
		c.veil.values.AddChecksums(doc.Root())
		level = checksumHidden
	}
	if c.veil.values.AddSecrets(doc.Root()) {
		level = valuesHidden
	}
	c.veil.docs[doc] = level
}

// hideMasked applies to both sides the diff.mask rules that select either.
func (c *comparison) hideMasked(p pair) error {
	for _, selected := range p.Sides() {
		paths, err := c.comparer.Paths(c.masks, selected)
		if err != nil {
			return err
		}
		for _, version := range versionsOf(p) {
			if c.veil.values.AddMasked(version.node, paths) {
				c.veil.docs[version.of.Doc] = valuesHidden
			}
		}
	}
	return nil
}

// version is an object as it is written, or as it is compared.
type version struct {
	of   *resource.Resource
	node *node
}

func versionsOf(p pair) []version {
	var versions []version
	if p.Deployed != nil {
		versions = append(versions, version{of: p.Deployed, node: p.Deployed.Written()}, version{of: p.Deployed, node: p.Before})
	}
	if p.Next != nil {
		versions = append(versions, version{of: p.Next, node: p.Next.Written()}, version{of: p.Next, node: p.After})
	}
	return versions
}

// side masks the deployed or the next half of a pair.
type side struct {
	name, changedMask string
	hidden            objectdiff.Hidden
}

func (c *comparison) deployedSide() side {
	return side{name: "old", changedMask: report.MaskOld, hidden: c.veil.values}
}

func (c *comparison) nextSide() side {
	return side{name: "new", changedMask: report.MaskNew, hidden: c.veil.values}
}

// mask stands for value. It gives away its size and whether it changed.
func (s side) mask(value *node, same bool) *node {
	if same {
		return report.Mask(report.MaskSame, value)
	}
	return report.Mask(s.changedMask, value)
}

// conceal masks the scalars in n that are hidden, or take the place of one that is.
func (s side) conceal(n, other *node) *node {
	return mapLeaves(n, other, func(leaf, other *node) *node {
		if !s.hidden.Has(leaf) && !s.hidden.Has(other) {
			return leaf
		}
		return s.mask(leaf, other != nil && yamledit.Equal(leaf, other))
	})
}

// mapLeaves returns n with each scalar replaced by what edit makes of it and
// of the value in the same place in other, which is nil if there is none.
// It passes over the nodes that the two share.
func mapLeaves(n, other *node, edit func(leaf, other *node) *node) *node {
	if n == nil || n == other {
		return n
	}
	switch yamledit.TypeOf(n) {
	case yamledit.Map:
		others := yamledit.ByName(other)
		entries := yamledit.Entries(n)
		isEdited := false
		for i, e := range entries {
			entries[i].Value = mapLeaves(e.Value, others[e.Name], edit)
			isEdited = isEdited || entries[i].Value != e.Value
		}
		if !isEdited {
			return n // with its merge keys
		}
		return yamledit.WithEntries(n, entries)
	case yamledit.List:
		items := slices.Clone(yamledit.Items(n))
		for i, counterpart := range counterparts(items, yamledit.Items(other)) {
			items[i] = yamledit.InPlaceOf(items[i], mapLeaves(items[i], counterpart, edit))
		}
		return yamledit.WithItems(n, items)
	}
	return edit(n, other)
}

// counterparts finds each item among others by its name, and those that have none in order.
func counterparts(items, others []*node) []*node {
	byName := func(item *node) string { return "name " + yamledit.Text(yamledit.Get(item, "name")) }
	found := make([]*node, len(items))
	for i, partner := range pairing.Match(items, others, byName) {
		if partner != pairing.None {
			found[i] = others[partner]
		}
	}
	return found
}
