// Package krmfn applies the rules to the objects that kustomize and kpt pass
// to a function. It does not link kyaml, whose start-up every command would pay for.
package krmfn

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// itemComment, followed by an index, tells which item a document was made from.
const itemComment = "# helm-stamp item "

// Outcome is what the rules made of a list of items.
type Outcome struct {
	// Edited has an element for each item: nil if it was deleted, and the item
	// itself if it is unchanged. A changed one shares all that did not change.
	Edited []*yamledit.Node
	Added  []*yamledit.Node
}

// Apply runs the rules over items, which it does not change. The rules see
// neither the tool's own annotations, nor objects that are not for the cluster.
// If the rules fail, the error is [Failures].
func Apply(renderer *postrender.Renderer, items []*yamledit.Node) (Outcome, error) {
	outcome := Outcome{Edited: make([]*yamledit.Node, len(items))}
	in := stream{line: 1}
	for i, item := range items {
		if isLocalConfig(item) {
			outcome.Edited[i] = item
		} else {
			in.add(i, item)
		}
	}
	out, err := renderer.Run(&in.text)
	if err != nil {
		return Outcome{}, in.failures(err)
	}
	docs, _, err := manifest.Split(out.Bytes())
	if err != nil {
		return Outcome{}, err
	}
	parsed, err := manifest.ParseAll(docs)
	if err != nil {
		return Outcome{}, err
	}
	for _, doc := range parsed {
		i, isItem := itemIndex(doc.Text)
		if isItem && i < len(items) {
			edited := withBookkeeping(doc.Root(), bookkeepingOf(items[i]))
			outcome.Edited[i] = yamledit.Assign(items[i], edited)
		} else {
			outcome.Added = append(outcome.Added, doc.Root())
		}
	}
	return outcome, nil
}

// stream is the items as a Renderer takes them.
type stream struct {
	text   bytes.Buffer
	line   int // where the next item starts
	items  []*yamledit.Node
	starts []int // the line of each item
}

func (s *stream) add(index int, item *yamledit.Node) {
	text := fmt.Appendf(nil, "---\n%s%d\n%s", itemComment, index, yamledit.Encode(withoutBookkeeping(item)))
	s.text.Write(text)
	s.items = append(s.items, item)
	s.starts = append(s.starts, s.line)
	s.line += bytes.Count(text, []byte("\n"))
}

// itemAt returns the item that holds line, or nil.
func (s *stream) itemAt(line int) *yamledit.Node {
	following, _ := slices.BinarySearch(s.starts, line+1)
	if following == 0 || line >= s.line {
		return nil
	}
	return s.items[following-1]
}

func itemIndex(doc []byte) (int, bool) {
	firstLine, _, _ := bytes.Cut(doc, []byte("\n"))
	digits, found := strings.CutPrefix(string(firstLine), itemComment)
	index, err := strconv.ParseUint(digits, 10, 31)
	return int(index), found && err == nil
}
