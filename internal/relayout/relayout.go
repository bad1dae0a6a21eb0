// Package relayout prepares a render for a tool that compares text, as helm-diff does.
package relayout

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/linediff"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/postrender"
)

type node = yamledit.Node

// Options are those of a comparison.
type Options struct {
	Namespace, Release string
	// Stamped lists annotations that are compared even if a side calls them volatile.
	Stamped []string
	// Ignore and Mask are read by [Conceal].
	Ignore, Mask []postrender.DiffFields
}

// Next returns next, written so that a text diff with deployed shows only
// changed values. The result is for comparing, not for deploying.
//
// An object that equals its deployed counterpart gets that one's bytes. One that
// differs gets its layout and its volatile annotations, and is in a List if that
// one is. An added object loses its volatile annotations.
func Next(deployed, next []byte, o Options) ([]byte, error) {
	comparer := &objectdiff.Comparer{Namespace: o.Namespace, Stamped: o.Stamped}
	sides, err := comparer.Read(deployed, next)
	if err != nil {
		return nil, err
	}
	pairs, err := comparer.Match(sides.Deployed, sides.Next, comparer.ByKey(sides.Deployed, sides.Next))
	if err != nil {
		return nil, err
	}

	endings := newLineEndings(deployed)
	byLine := map[int][]manifest.Document{}
	for line, same := range sides.Same {
		byLine[line] = []manifest.Document{endings.restore(same, same)}
	}
	for _, h := range hostsOf(pairs) {
		doc, err := resource.Rewrite(h.doc, h.objects...)
		if err != nil {
			return nil, err
		}
		if h.isDeployed {
			doc = endings.restore(h.doc.Document, doc)
		}
		byLine[h.line] = append(byLine[h.line], doc)
	}
	var docs []manifest.Document
	for _, line := range slices.Sorted(maps.Keys(byLine)) {
		docs = append(docs, byLine[line]...)
	}
	return manifest.Join(docs), nil
}

// host is a document that lends its layout to objects of the next stream.
type host struct {
	doc        *manifest.Parsed
	isDeployed bool
	// line is where the first of the objects stands in the next stream.
	line    int
	objects []*node
}

func hostsOf(pairs []objectdiff.Pair) []*host {
	var hosts []*host
	byDoc := map[*manifest.Parsed]*host{}
	for _, p := range pairs {
		if p.Next == nil {
			continue
		}
		doc := p.Subject().Doc
		h := byDoc[doc]
		if h == nil {
			h = &host{doc: doc, isDeployed: p.Deployed != nil, line: p.Next.Doc.Line, objects: make([]*node, len(doc.Objects))}
			byDoc[doc] = h
			hosts = append(hosts, h)
		}
		h.objects[p.Subject().Index] = relaid(p)
	}
	return hosts
}

// relaid returns the subject of p, edited to hold the values of the next side.
func relaid(p objectdiff.Pair) *node {
	original := p.Subject().Written()
	if p.Equal {
		return original
	}
	after := p.After
	if p.Deployed != nil {
		after = objectdiff.WithEmptiesOf(after, p.Before)
		for _, e := range yamledit.Entries(yamledit.Get(original, "metadata", "annotations")) {
			path := []string{"metadata", "annotations", e.Name}
			isVolatile := yamledit.Get(p.Before, path...) == nil
			if isVolatile {
				after = yamledit.WithPath(after, path, e.Value)
			}
		}
	}
	for _, field := range [...]string{"apiVersion", "kind"} {
		isInherited := yamledit.Get(original, field) == nil
		if isInherited && yamledit.Equal(yamledit.Get(after, field), yamledit.Get(p.Subject().Parsed.Node, field)) {
			after = yamledit.Without(after, field)
		}
	}
	return yamledit.Assign(original, after)
}

// lineEndings are the lines of a stream that has CRs, which a text diff sees.
type lineEndings []string

func newLineEndings(stream []byte) lineEndings {
	if !bytes.Contains(stream, []byte("\r\n")) {
		return nil
	}
	return strings.Split(string(stream), "\n")
}

// restore gives each line that edited shares with original its CR back.
func (raw lineEndings) restore(original, edited manifest.Document) manifest.Document {
	if raw == nil {
		return edited
	}
	var lines []string
	at := original.Line - 1
	for _, line := range linediff.Texts(string(original.Text), string(edited.Text)) {
		if line.Mark == linediff.Kept && at < len(raw) && raw[at] == line.Text+"\r" {
			line.Text = raw[at]
		}
		if line.Mark != linediff.Deleted {
			lines = append(lines, line.Text)
		}
		if line.Mark != linediff.Inserted {
			at++
		}
	}
	lines[len(lines)-1] = "" // what follows the final newline belongs to the next document
	edited.Text = []byte(strings.Join(lines, "\n"))
	return edited
}
