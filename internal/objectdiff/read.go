package objectdiff

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/pairing"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/task"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Sides is two streams, parsed only as far as they differ.
type Sides struct {
	// Same holds the deployed documents that have an equal in the next stream, by its line.
	Same map[int]manifest.Document
	// Deployed and Next are the objects in all other documents.
	Deployed, Next []*resource.Resource
}

// Read parses the documents that differ between two streams.
func (c *Comparer) Read(deployed, next []byte) (*Sides, error) {
	before, after, err := Both(deployed, next, split)
	if err != nil {
		return nil, err
	}
	s := &Sides{Same: map[int]manifest.Document{}}
	for _, fingerprint := range []func(manifest.Document) string{byText, c.byHead} {
		before, after, err = s.setAsideSame(before, after, fingerprint)
		if err != nil {
			return nil, err
		}
	}
	s.Deployed, s.Next, err = Both(before, after, resource.ParseAll)
	return s, err
}

// ReadAll parses a whole stream.
func ReadAll(stream []byte) ([]*resource.Resource, error) {
	docs, err := split(stream)
	if err != nil {
		return nil, err
	}
	return resource.ParseAll(docs)
}

func split(stream []byte) ([]manifest.Document, error) {
	docs, _, err := manifest.Split(stream)
	return docs, err
}

// Both runs step on the two sides at once, and says which one failed.
func Both[In, Out any](deployed, next In, step func(In) (Out, error)) (before, after Out, err error) {
	wait := task.Start(func() (Out, error) { return step(deployed) })
	after, err = step(next)
	before, deployedErr := wait()
	if deployedErr != nil {
		err = fmt.Errorf("reading the deployed release: %w", deployedErr)
	}
	return before, after, err
}

// setAsideSame moves the documents that share a fingerprint to s.Same, and
// returns the rest. An empty fingerprint matches nothing.
func (s *Sides) setAsideSame(before, after []manifest.Document, fingerprint func(manifest.Document) string) (_, _ []manifest.Document, err error) {
	if len(before) == 0 || len(after) == 0 {
		return before, after, nil
	}
	docs := slices.Concat(before, after)
	prints := make([]string, len(docs))
	err = manifest.Each(docs, func(i int) error {
		prints[i] = fingerprint(docs[i])
		return nil
	})
	if err != nil {
		return nil, nil, err
	}

	partners := pairing.Match(prints[len(before):], prints[:len(before)], func(p string) string { return p })
	var different []manifest.Document
	for i, partner := range partners {
		if partner == pairing.None {
			different = append(different, after[i])
		} else {
			s.Same[after[i].Line] = before[partner]
		}
	}
	return pairing.Unmatched(before, partners), different, nil
}

func byText(doc manifest.Document) string { return string(withoutBlankEnd(doc.Text)) }

// withoutBlankEnd drops the blank lines that Helm adds to some documents,
// unless a |+ or >+ scalar might own them.
func withoutBlankEnd(text []byte) []byte {
	if !bytes.HasSuffix(text, []byte("\n\n")) {
		return text
	}
	for beforePlus := range bytes.SplitSeq(text, []byte("+")) {
		header := bytes.TrimRight(beforePlus, "123456789")
		if bytes.HasSuffix(header, []byte("|")) || bytes.HasSuffix(header, []byte(">")) {
			return text
		}
	}
	return text[:len(bytes.TrimRight(text, "\n"))+1]
}

// byHead parses a long document only to the end of its metadata, and takes the
// rest as text. So a release whose volatile annotations are all that changed
// costs little more than one that is identical.
func (c *Comparer) byHead(doc manifest.Document) string {
	const shortestTail = 512
	head, tail := doc.ParseHead(shortestTail)
	if head == nil {
		return ""
	}
	o := head.Objects[0]
	o.DropVolatile(o.VolatileKeys(), c.Stamped)
	return string(yamledit.JSON(o.Node)) + string(withoutBlankEnd(tail))
}
