package compare

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// sides is two streams, parsed only as far as they differ.
type sides struct {
	// twins are the deployed documents that have an equal in next, by its line.
	twins map[int]manifest.Document
	// deployed and next are the objects in all other documents.
	deployed, next []*resource.Resource
}

func read(deployed, next []byte, stamped []string) (*sides, error) {
	before, after, err := both(deployed, next, func(stream []byte) ([]manifest.Document, error) {
		docs, _, err := manifest.Split(stream)
		return docs, err
	})
	if err != nil {
		return nil, err
	}
	s := &sides{twins: map[int]manifest.Document{}}
	before, after = s.pairOff(before, after, byText)
	before, after = s.pairOff(before, after, func(doc manifest.Document) string { return byHead(doc, stamped) })
	s.deployed, s.next, err = both(before, after, resource.ParseAll)
	return s, err
}

// both runs step on the two sides at once, and says which one failed.
func both[In, Out any](deployed, next In, step func(In) (Out, error)) (before, after Out, err error) {
	var group errgroup.Group
	group.Go(func() (err error) {
		before, err = step(deployed)
		return err
	})
	after, err = step(next)
	if err := group.Wait(); err != nil {
		return before, after, fmt.Errorf("reading the deployed release: %w", err)
	}
	return before, after, err
}

// pairOff makes twins of documents with the same fingerprint, and returns the
// rest. An empty fingerprint matches nothing.
func (s *sides) pairOff(before, after []manifest.Document, fingerprint func(manifest.Document) string) (_, _ []manifest.Document) {
	if len(before) == 0 || len(after) == 0 {
		return before, after
	}
	docs := slices.Concat(before, after)
	prints := make([]string, len(docs))
	_ = manifest.Each(docs, func(i int) error {
		prints[i] = fingerprint(docs[i])
		return nil
	})
	waiting := make(map[string][]int, len(before))
	for i, p := range prints[:len(before)] {
		waiting[p] = append(waiting[p], i)
	}
	for i, p := range prints[len(before):] {
		if queue := waiting[p]; p != "" && len(queue) > 0 {
			s.twins[after[i].Line], waiting[p] = before[queue[0]], queue[1:]
			before[queue[0]].Text, after[i].Text = nil, nil
		}
	}
	paired := func(doc manifest.Document) bool { return doc.Text == nil }
	return slices.DeleteFunc(before, paired), slices.DeleteFunc(after, paired)
}

func byText(doc manifest.Document) string { return string(withoutBlankEnd(doc.Text)) }

// withoutBlankEnd drops the blank lines that Helm adds to some documents,
// unless a |+ or >+ scalar might own them.
func withoutBlankEnd(text []byte) []byte {
	if !bytes.HasSuffix(text, []byte("\n\n")) {
		return text
	}
	for part := range bytes.SplitSeq(text, []byte("+")) {
		if part = bytes.TrimRight(part, "123456789"); bytes.HasSuffix(part, []byte("|")) || bytes.HasSuffix(part, []byte(">")) {
			return text
		}
	}
	return text[:len(bytes.TrimRight(text, "\n"))+1]
}

// byHead parses a long document only to the end of its metadata, and takes the
// rest as text. So a release whose volatile annotations are all that changed
// costs little more than one that is identical.
func byHead(doc manifest.Document, stamped []string) string {
	const shortestTail = 512
	head, tail := doc.ParseHead(shortestTail)
	if head == nil {
		return ""
	}
	o := head.Objects[0]
	o.DropVolatile(o.VolatileKeys(), stamped)
	return string(yamledit.JSON(o.Node)) + string(withoutBlankEnd(tail))
}
