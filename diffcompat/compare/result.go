package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat"
	"github.com/helm-stamp/helm-stamp/diffcompat/internal/report"
	"github.com/helm-stamp/helm-stamp/internal/fieldpath"
	"github.com/helm-stamp/helm-stamp/internal/linediff"
	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Action is what an upgrade does to an object, in helm-diff's words.
type Action = report.Action

// The actions.
const (
	Add    = report.Add
	Remove = report.Remove
	Modify = report.Modify
	// Adopt takes an object over from another release, or from none.
	Adopt = report.Adopt
)

// Finding is something to know about a deploy that is no change to an object.
// It prints as a sentence, and has these fields:
//
//	Kind   FindingKind
//	Object string // "Deployment/api", or "" for the whole release
//	Field  string // a path in the object, if known
//	Reason string // shown as it is, so it must hold no secret
//	Remedy string
//	Fatal  bool   // a Refusal that no flag can overcome
type Finding = report.Finding

// FindingKind says what a [Finding] is about.
type FindingKind = report.FindingKind

// The kinds of finding.
const (
	// Failure says why no diff could be made.
	Failure = report.Failure
	// Redeploy says that the release must be deployed whatever its objects. It counts as a change.
	Redeploy = report.Redeploy
	// Refusal says that the cluster will not take an object.
	Refusal = report.Refusal
	// Warning is the server's, or one about the manifest.
	Warning = report.Warning
	// CRD names definitions that the cluster lacks, or has in another version.
	CRD = report.CRD
	// Unchecked says what could not be checked.
	Unchecked = report.Unchecked
)

// Change is one object that differs.
type Change struct {
	Key    diffcompat.Key
	Action Action
	// Hook lists the events on which Helm runs the object, if it is a hook.
	Hook string
	// Fields are those of a modified object that differ.
	Fields []Field
	Notes  []string
}

// Field is a value that differs.
type Field struct {
	// Path is in the form that diff.ignore and diff.mask take.
	Path string
	// Old and New are JSON, and masked. One is empty if the value is absent on that side.
	Old, New string
}

// Result is the outcome of a comparison.
type Result struct {
	options Options
	// report has an item for each of changed.
	report               report.Report
	changed, onlyIgnored []pair
	adopted              []report.Item
	// itemOf finds an item by the key of either side.
	itemOf map[diffcompat.Key]int
}

func (c *comparison) result(changed, kept, onlyIgnored []pair) (*Result, error) {
	r := &Result{options: c.Options, changed: changed, onlyIgnored: onlyIgnored, itemOf: map[diffcompat.Key]int{}}
	r.report = report.Report{
		Items:         make([]report.Item, len(changed)),
		SuppressKinds: c.SuppressKinds,
		SuppressLines: c.SuppressLines,
	}
	err := objectdiff.Each(changed, func(i int) (err error) {
		r.report.Items[i], err = c.item(changed[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, p := range changed {
		for _, side := range p.Sides() {
			if side.Hook == "" {
				r.itemOf[side.Key(c.Namespace)] = i
			}
		}
		r.Add(missingSeparator(p.Next)...)
	}
	for _, p := range kept {
		r.report.Kept = append(r.report.Kept, c.ref(p.Deployed))
	}
	for _, p := range onlyIgnored {
		if len(c.restartPaths(p)) > 0 {
			r.report.QuietRestarts = append(r.report.QuietRestarts, c.ref(p.Deployed))
		}
	}
	return r, nil
}

func (c *comparison) ref(r *resource.Resource) report.Ref {
	return report.Ref{Key: r.Key(c.Namespace), Release: cmp.Or(r.Release, c.origins[r])}
}

func (c *comparison) item(p pair) (report.Item, error) {
	v, err := c.show(p)
	subject := p.Subject()
	item := report.Item{
		Ref:          c.ref(subject),
		Title:        c.titles[subject],
		APIVersion:   subject.APIVersion,
		Name:         subject.Name,
		Hook:         p.Latest().Hook,
		Action:       Modify,
		Before:       v.before,
		After:        v.after,
		Lines:        v.lines,
		RestartPaths: c.restartPaths(p),
	}
	switch {
	case p.Deployed == nil:
		item.Action = Add
	case p.Next == nil:
		item.Action = Remove
	}
	return item, err
}

// missingSeparator warns of two objects that Kubernetes reads as one.
func missingSeparator(r *resource.Resource) []Finding {
	if r == nil {
		return nil
	}
	count := 0
	for entry := range slices.Chunk(yamledit.Resolve(r.Written()).Content, 2) {
		if entry[0].Value == "metadata" {
			count++
		}
	}
	if count < 2 {
		return nil
	}
	return []Finding{{
		Kind:   Warning,
		Object: strings.TrimPrefix(r.Source+": "+r.Parsed.String(), ": "),
		Reason: `metadata appears twice, so Kubernetes reads one object here; is a "---" missing?`,
	}}
}

// Changed reports whether a deploy is needed. A suppressed or masked change counts, and an ignored one does not.
func (r *Result) Changed() bool {
	mustRedeploy := slices.ContainsFunc(r.report.Findings, func(f Finding) bool { return f.Kind == Redeploy })
	return len(r.changed) > 0 || len(r.adopted) > 0 || mustRedeploy
}

// items lists changes of owner first, as helm-diff does.
func (r *Result) items() []report.Item {
	adopted := slices.SortedStableFunc(slices.Values(r.adopted), func(a, b report.Item) int {
		return strings.Compare(a.Key.String(), b.Key.String())
	})
	return slices.Concat(adopted, r.report.Items)
}

// Changes lists the objects that differ, in the order of the report.
func (r *Result) Changes() []Change {
	var changes []Change
	for _, item := range r.items() {
		change := Change{Key: item.Key, Action: item.Action, Hook: item.Hook, Notes: item.Notes}
		if item.Action == Modify {
			for _, f := range report.Fields(item.Before, item.After) {
				change.Fields = append(change.Fields, Field{Path: f.Path.String(), Old: report.JSONText(f.Old), New: report.JSONText(f.New)})
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// Pending returns the objects that a deploy would add or change, but for hooks.
// Their text is not masked. If there is a deploy, it also changes the objects
// that differ only at ignored paths.
func (r *Result) Pending() []diffcompat.Object {
	if !r.Changed() {
		return nil
	}
	var objects []diffcompat.Object
	for _, p := range slices.Concat(r.changed, r.onlyIgnored) {
		if p.Next != nil && p.Next.Hook == "" {
			objects = append(objects, p.Next.Object)
		}
	}
	return objects
}

// Note adds a line to the change of an object, such as who caused its drift.
// It does nothing if the object has no change.
func (r *Result) Note(key diffcompat.Key, note string) {
	if i, found := r.itemOf[key]; found {
		r.report.Items[i].Notes = append(r.report.Items[i].Notes, note)
	}
}

// Ignores reports whether [Options.Ignore] has taken the field at path out of an object's change.
func (r *Result) Ignores(key diffcompat.Key, path string) bool {
	i, found := r.itemOf[key]
	parsed, err := fieldpath.Parse(path)
	if !found || err != nil {
		return false
	}
	holds := func(object *node) bool { return len(fieldpath.Set{parsed}.Find(object)) > 0 }
	p := r.changed[i]
	isWritten := holds(p.Subject().Parsed.Node) || holds(p.Latest().Parsed.Node)
	return isWritten && !holds(p.Before) && !holds(p.After)
}

// Adopt records that an object changes its owner. Each is "namespace/release", and from may be empty.
func (r *Result) Adopt(key diffcompat.Key, from, to string) {
	r.adopted = append(r.adopted, report.Item{
		Ref:    report.Ref{Key: key},
		Action: Adopt,
		Lines:  linediff.Texts(from, to),
	})
}

// Add adds findings to the report.
func (r *Result) Add(findings ...Finding) {
	r.report.Findings = append(r.report.Findings, findings...)
}

// Findings returns those that were added, after the comparison's own warnings.
func (r *Result) Findings() []Finding { return slices.Clone(r.report.Findings) }
