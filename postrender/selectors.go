package postrender

import (
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/match"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// selectorPass refuses a pod label that takes pods away from a selector in the stream.
type selectorPass struct{}

// selector is a choice of pods that some object in the stream makes.
type selector struct {
	owner        string
	namespace    string // empty if it may select in any
	requirements []requirement
}

// requirement is a selector's condition on one label.
type requirement struct {
	key string
	match.Condition
}

// relabelling is a change to the labels of a pod template. It holds nothing
// else of the object, which may be one of thousands.
type relabelling struct {
	before, after *yamledit.Node
	namespace     string
	place         error
}

// noteRelabelling joins a change to the one before it, if it follows from that.
func (o *object) noteRelabelling(before, after *yamledit.Node) {
	if before == after {
		return
	}
	for i := range o.relabelled {
		if o.relabelled[i].after == before {
			o.relabelled[i].after = after
			return
		}
	}
	change := relabelling{before: before, after: after, namespace: o.namespace(), place: o.Errorf(before, "podLabels")}
	o.relabelled = append(o.relabelled, change)
}

// readsBody is false for the kinds that have no selector, or one that chooses something else.
func (selectorPass) readsBody(head *object) bool {
	switch head.Kind {
	case crdKind, "ClusterRole", "ConfigMap", "PersistentVolumeClaim", "Probe", "PrometheusRule", "Role", "Secret", "ServiceMonitor":
		return false
	}
	return true
}

func (pass selectorPass) observe(o *object) {
	o.found.relabelled = append(o.found.relabelled, o.relabelled...)
	spec := yamledit.Get(o.Node, "spec")
	if spec == nil || !pass.readsBody(o) {
		return
	}
	add := func(n *yamledit.Node, namespace string) {
		if requirements := parseSelector(n); len(requirements) > 0 {
			o.found.selectors = append(o.found.selectors, selector{owner: o.String(), namespace: namespace, requirements: requirements})
		}
	}
	add(yamledit.Get(spec, "selector"), o.namespace())
	add(yamledit.Get(spec, "workloadSelector", "labels"), o.namespace())
	yamledit.Walk(spec, func(key string, n *yamledit.Node) *yamledit.Node {
		if key == "podSelector" || key == "labelSelector" || key == "endpointSelector" {
			add(n, "")
		}
		return n
	})
}

// parseSelector reads a LabelSelector, or the plain map that a Service has.
func parseSelector(n *yamledit.Node) []requirement {
	matchLabels := yamledit.Get(n, "matchLabels")
	expressions := yamledit.Get(n, "matchExpressions")
	if matchLabels == nil && expressions == nil {
		matchLabels = n
	}
	var requirements []requirement
	add := func(key string, operator Operator, values []*yamledit.Node) {
		condition := match.Condition{Path: yamledit.Path{}.Key(key), Operator: operator, Values: textsOf(values)}
		requirements = append(requirements, requirement{key: key, Condition: condition})
	}
	for _, entry := range yamledit.Entries(matchLabels) {
		add(entry.Name, In, []*yamledit.Node{entry.Value})
	}
	for _, expression := range yamledit.Items(expressions) {
		operator := Operator(yamledit.Text(yamledit.Get(expression, "operator")))
		add(yamledit.Text(yamledit.Get(expression, "key")), operator, yamledit.Items(yamledit.Get(expression, "values")))
	}
	return requirements
}

func textsOf(nodes []*yamledit.Node) []string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = yamledit.Text(n)
	}
	return texts
}

func (selectorPass) finish(r *run) error {
	var selectors []selector
	for _, found := range r.found {
		selectors = append(selectors, found.selectors...)
	}
	index := newSelectorIndex(selectors)
	for _, found := range r.found {
		for _, change := range found.relabelled {
			for _, i := range index.candidates(change) {
				if err := change.check(selectors[i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c relabelling) check(s selector) error {
	missedBefore := slices.ContainsFunc(s.requirements, func(r requirement) bool { return !r.Holds(c.before) })
	if missedBefore || !mayBeOneNamespace(s.namespace, c.namespace) {
		return nil
	}
	for _, r := range s.requirements {
		if !r.Holds(c.after) {
			return fmt.Errorf("%w would change the label %s, which the selector of %s relies on; use another key, or exclude this object", c.place, r.Path, s.owner)
		}
	}
	return nil
}
