package compare

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Relayout returns next, written so that a text diff with deployed shows only
// changed values. It is for a tool such as helm-diff to compare, not for deploying.
//
// An object that equals its deployed counterpart gets that one's bytes. One that
// differs gets its layout and its volatile annotations, and is in a List if that
// one is. An added object loses its volatile annotations.
// Of the options, only Namespace and Stamped count.
func (o Options) Relayout(deployed, next []byte) ([]byte, error) {
	s, err := read(deployed, next, o.Stamped)
	if err != nil {
		return nil, err
	}
	matched, _, added := o.match(s.deployed, s.next)
	pairs := slices.Concat(matched, added)

	// Each object goes into the document of its subject, which takes the place
	// in next of the first object to come.
	slices.SortStableFunc(pairs, func(a, b pair) int { return a.next.Doc.Line - b.next.Doc.Line })
	var hosts []pair
	objects := map[*manifest.Parsed][]*node{}
	for _, p := range pairs {
		doc := p.subject().Doc
		if objects[doc] == nil {
			hosts, objects[doc] = append(hosts, p), make([]*node, len(doc.Objects))
		}
		objects[doc][p.subject().Index] = o.relaid(p)
	}

	endings := newLineEndings(deployed)
	byLine := map[int][]manifest.Document{}
	for line, twin := range s.twins {
		byLine[line] = []manifest.Document{endings.restore(twin, twin)}
	}
	for _, p := range hosts {
		host := p.subject().Doc
		doc, err := resource.Rewrite(host, objects[host]...)
		if err != nil {
			return nil, err
		}
		if p.deployed != nil {
			doc = endings.restore(host.Document, doc)
		}
		byLine[p.next.Doc.Line] = append(byLine[p.next.Doc.Line], doc)
	}
	var docs []manifest.Document
	for _, line := range slices.Sorted(maps.Keys(byLine)) {
		docs = append(docs, byLine[line]...)
	}
	return manifest.Join(docs), nil
}

// relaid returns the subject of p, edited to hold the values of next.
func (o Options) relaid(p pair) *node {
	original := p.subject().Doc.Objects[p.subject().Index].Node
	if p.equal {
		return original
	}
	before, after := o.values(p)
	if p.deployed != nil {
		after = withEmptiesOf(after, before)
		annotations := []string{"metadata", "annotations"}
		for _, e := range yamledit.Entries(yamledit.Get(original, annotations...)) {
			path := append(annotations, e.Name)
			if isVolatile := yamledit.Get(before, path...) == nil; isVolatile {
				after = yamledit.WithPath(after, path, e.Value)
			}
		}
	}
	for _, inherited := range [...]string{"apiVersion", "kind"} {
		if yamledit.Get(original, inherited) == nil && yamledit.Equal(yamledit.Get(after, inherited), yamledit.Get(p.subject().Object.Node, inherited)) {
			after = yamledit.Without(after, inherited)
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
	for _, l := range diffText(string(original.Text), string(edited.Text)) {
		if l.mark == kept && at < len(raw) && raw[at] == l.text+"\r" {
			l.text = raw[at]
		}
		if l.mark != deleted {
			lines = append(lines, l.text)
		}
		if l.mark != inserted {
			at++
		}
	}
	lines[len(lines)-1] = "" // what follows the final newline belongs to the next document
	edited.Text = []byte(strings.Join(lines, "\n"))
	return edited
}
