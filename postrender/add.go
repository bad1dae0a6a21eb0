package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/match"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// addedTemplate is the template that added objects seem to come from.
const addedTemplate = "templates/helm-stamp-add.yaml"

// addition is an object as a rule declares it.
type addition struct{ *manifest.Object }

func parseAdditions(text YAML) ([]addition, error) {
	if text == "" {
		return nil, nil
	}
	roots, err := text.documents()
	if err != nil {
		return nil, fmt.Errorf("add: %w", err)
	}
	if len(roots) == 0 {
		return nil, errors.New("add is empty; write [] to add nothing")
	}
	var additions []addition
	for _, n := range flattenLists(roots) {
		added, err := parseAddition(n)
		if err != nil {
			return nil, fmt.Errorf("add: object %d %w", len(additions)+1, err)
		}
		additions = append(additions, added)
	}
	return additions, nil
}

// flattenLists opens both YAML's lists and Kubernetes' Lists.
func flattenLists(nodes []*yamledit.Node) []*yamledit.Node {
	var flat []*yamledit.Node
	for _, n := range nodes {
		switch {
		case manifest.IsList(n):
			flat = append(flat, flattenLists(yamledit.Items(yamledit.Get(n, "items")))...)
		case yamledit.TypeOf(n) == yamledit.List:
			flat = append(flat, flattenLists(yamledit.Items(n))...)
		default:
			flat = append(flat, n)
		}
	}
	return flat
}

func parseAddition(n *yamledit.Node) (addition, error) {
	if yamledit.TypeOf(n) != yamledit.Map {
		return addition{}, fmt.Errorf("is %s; it must be a map, and addFile names a file", yamledit.TypeOf(n))
	}
	o := &manifest.Object{
		Node:       inBlockStyle(n),
		APIVersion: yamledit.Text(yamledit.Get(n, "apiVersion")),
		Kind:       yamledit.Text(yamledit.Get(n, "kind")),
	}
	if o.APIVersion == "" || o.Kind == "" || yamledit.Text(yamledit.Get(n, "metadata", "name")) == "" {
		return addition{}, errors.New("needs an apiVersion, a kind and a metadata.name")
	}
	for _, field := range []string{"labels", "annotations"} {
		if m := yamledit.Get(o.Node, "metadata", field); m != nil {
			o.Node = yamledit.WithPath(o.Node, []string{"metadata", field}, quoteScalars(m))
		}
	}
	return addition{o}, nil
}

// inBlockStyle returns a copy of n that has no flow style, alias, merge key or position.
func inBlockStyle(n *yamledit.Node) *yamledit.Node {
	switch yamledit.TypeOf(n) {
	case yamledit.Map:
		entries := yamledit.Entries(n)
		for i, entry := range entries {
			entries[i] = yamledit.Entry{Name: entry.Name, Value: inBlockStyle(entry.Value)}
		}
		return yamledit.WithEntries(nil, entries)
	case yamledit.List:
		var items []*yamledit.Node
		for _, item := range yamledit.Items(n) {
			items = append(items, inBlockStyle(item))
		}
		return yamledit.WithItems(nil, items)
	default:
		scalar := yamledit.Unplaced(n)
		scalar.Anchor = ""
		return scalar
	}
}

// origin is how Helm says which template a document comes from.
type origin struct {
	chart       string // empty if it does not say
	isAnnotated bool   // as Helm 4 does for a post-renderer, in place of a comment
}

func originOf(o *manifest.Object) origin {
	chart, _, _ := strings.Cut(o.Source, "/")
	holder := cmp.Or(o.List, o)
	return origin{chart: chart, isAnnotated: holder.Annotation(manifest.FilenameAnnotation) != ""}
}

// document returns added as Helm would have rendered it from the chart.
func (from origin) document(added addition) manifest.Document {
	if from.chart == "" {
		return manifest.Encode(added.Node, "")
	}
	template := from.chart + "/" + addedTemplate
	if from.isAnnotated {
		return manifest.Encode(manifest.WithFilename(added.Node, template), "")
	}
	return manifest.Encode(added.Node, template)
}

// addObjects appends the planned objects that are due and not there yet, and edits them.
func (r *run) addObjects() error {
	var from origin
	namesakes := map[*plannedAddition][]namesake{}
	for _, found := range r.found {
		from = cmp.Or(from, found.origin)
		for _, n := range found.namesakes {
			namesakes[n.of] = append(namesakes[n.of], n)
		}
	}
	for _, planned := range r.planned.inOrder {
		if !r.isDue(planned) {
			continue
		}
		needed, err := r.isMissing(planned, namesakes[planned])
		if err != nil {
			return err
		}
		if needed {
			if err := r.addObject(planned, from); err != nil {
				return err
			}
		}
	}
	return nil
}

// isDue reports whether the rule that adds an object selects the whole release, or any of its objects.
func (r *run) isDue(planned *plannedAddition) bool {
	selectsAll := r.rules[planned.rule].share(match.Class{Release: r.scope.Release}) == match.All
	return selectsAll || r.outcomes[planned.rule].matchedChart.Load()
}

func (r *run) addObject(planned *plannedAddition, from origin) error {
	parsed, err := from.document(planned.addition).Parse()
	if err != nil {
		return err
	}
	var found findings
	o := &object{Object: parsed.Objects[0], run: r, found: &found, addedBy: planned}
	o.note(o.Object, "%s added it", r.rules[planned.rule].name)
	found.addedKind = o.Kind
	if err := o.edit(); err != nil {
		return err
	}
	doc, err := parsed.Edited()
	if err != nil {
		return err
	}
	r.outcomes[planned.rule].changed.Store(true)
	r.docs = append(r.docs, doc)
	r.found = append(r.found, found)
	return nil
}

// inInstallOrder moves added objects that others depend on ahead of them.
// Helm 3 installs a post-renderer's output in the order in which it comes.
func (r *run) inInstallOrder(inputSize int) []manifest.Document {
	if len(r.docs) == inputSize {
		return r.docs
	}
	var first, beforePods, last []manifest.Document
	for i := inputSize; i < len(r.docs); i++ {
		kind := r.found[i].addedKind
		if r.docs[i].Source == "" { // the stream is not Helm 3's
			kind = ""
		}
		switch kind {
		case "Namespace", crdKind:
			first = append(first, r.docs[i])
		case "PriorityClass", "RuntimeClass", "ServiceAccount", "LimitRange", "ResourceQuota":
			beforePods = append(beforePods, r.docs[i])
		default:
			last = append(last, r.docs[i])
		}
	}
	pods := slices.IndexFunc(r.found, func(found findings) bool { return found.mayHavePods })
	if pods < 0 {
		pods = inputSize
	}
	return slices.Concat(first, r.docs[:pods], beforePods, r.docs[pods:inputSize], last)
}
