// Package report writes changes in helm-diff's formats and as Markdown. All
// that it is given is masked already, so no format can forget to.
package report

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/fieldpath"
	"github.com/helm-stamp/helm-stamp/internal/linediff"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

type node = yamledit.Node

// Action is what an upgrade does to an object, in helm-diff's words.
type Action string

// The actions.
const (
	Add    Action = "ADD"
	Remove Action = "REMOVE"
	Modify Action = "MODIFY"
	Adopt  Action = "OWNERSHIP"

	modifySuppressed Action = "MODIFY_SUPPRESSED"
)

// Ref names an object.
type Ref struct {
	Key resource.Key
	// Release is set where one report covers several.
	Release string
}

// Item is one changed object.
type Item struct {
	Ref
	// Title takes the place of the key in the diff and simple formats.
	Title            string
	APIVersion, Name string
	Hook             string
	Action           Action
	// Before and After are nil on the side where the object does not exist.
	Before, After *node
	Lines         linediff.Diff
	// RestartPaths are the changed parts of the object that restart its pods.
	RestartPaths []fieldpath.Path
	Notes        []string
}

func (item Item) title() string { return cmp.Or(item.Title, item.Key.String()) }

// Report is all that there is to say about a comparison.
type Report struct {
	Items    []Item
	Findings []Finding
	// Kept are the objects that leave the release and stay in the cluster.
	Kept []Ref
	// QuietRestarts are the workloads that differ only at ignored paths, and whose pods that replaces.
	QuietRestarts []Ref
	SuppressKinds []string
	SuppressLines []*regexp.Regexp
}

func (r *Report) suppressesKind(item Item) bool {
	return slices.Contains(r.SuppressKinds, item.Key.Kind)
}

func (r *Report) suppressesLine(text string) bool {
	return slices.ContainsFunc(r.SuppressLines, func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
}

// afterSuppression returns the action and the lines that are left to show of item.
func (r *Report) afterSuppression(item Item) (Action, linediff.Diff) {
	if len(r.SuppressLines) == 0 {
		return item.Action, item.Lines
	}
	lines := slices.DeleteFunc(slices.Clone(item.Lines), func(line linediff.Line) bool { return r.suppressesLine(line.Text) })
	switch {
	case lines.Edits() > 0:
		return item.Action, lines
	case item.Action == Modify:
		return modifySuppressed, nil
	}
	return item.Action, nil
}
