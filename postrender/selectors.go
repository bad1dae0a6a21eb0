package postrender

import (
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/match"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// selector is a choice of pods that some object in the stream makes.
type selector struct {
	owner      string
	namespace  string // empty if it may select in any
	conditions []match.Condition
}

// relabelling is a change to the labels of a pod template. It holds nothing
// else of the object, which may be one of thousands.
type relabelling struct {
	before, after *yamledit.Node
	namespace     string
	place         error
}

// selectsNoPods lists the kinds whose selectors choose something else.
var selectsNoPods = []string{crdKind, "PersistentVolumeClaim", "Probe", "ServiceMonitor"}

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
	o.relabelled = append(o.relabelled, relabelling{before, after, o.namespace(), o.Errorf(before, "podLabels")})
}

func (o *object) collectSelectors() {
	o.found.relabelled = append(o.found.relabelled, o.relabelled...)
	spec := yamledit.Get(o.Node, "spec")
	if spec == nil || slices.Contains(selectsNoPods, o.Kind) {
		return
	}
	add := func(n *yamledit.Node, namespace string) {
		if conditions := parseSelector(n); len(conditions) > 0 {
			o.found.selectors = append(o.found.selectors, selector{o.String(), namespace, conditions})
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
func parseSelector(n *yamledit.Node) []match.Condition {
	matchLabels, expressions := yamledit.Get(n, "matchLabels"), yamledit.Get(n, "matchExpressions")
	if matchLabels == nil && expressions == nil {
		matchLabels = n
	}
	var conditions []match.Condition
	for _, e := range yamledit.Entries(matchLabels) {
		conditions = append(conditions, match.Condition{Path: yamledit.Path{}.Key(e.Name), Operator: In, Values: []string{yamledit.Text(e.Value)}})
	}
	for _, e := range yamledit.Items(expressions) {
		c := match.Condition{Path: yamledit.Path{}.Key(yamledit.Text(yamledit.Get(e, "key"))), Operator: Operator(yamledit.Text(yamledit.Get(e, "operator")))}
		for _, value := range yamledit.Items(yamledit.Get(e, "values")) {
			c.Values = append(c.Values, yamledit.Text(value))
		}
		conditions = append(conditions, c)
	}
	return conditions
}

// checkSelectors refuses a pod label that takes pods away from a selector.
func (r *run) checkSelectors() error {
	// Only a selector that names a changed label can be affected.
	byLabel := map[string][]*selector{}
	for _, found := range r.found {
		for i, s := range found.selectors {
			for _, c := range s.conditions {
				byLabel[c.Path.String()] = append(byLabel[c.Path.String()], &found.selectors[i])
			}
		}
	}
	for _, found := range r.found {
		for _, change := range found.relabelled {
			for _, label := range yamledit.Changes(change.before, change.after) {
				if err := change.check(label, byLabel[label.String()]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c relabelling) check(label yamledit.Path, selectors []*selector) error {
	for _, s := range selectors {
		inReach := s.namespace == "" || c.namespace == "" || s.namespace == c.namespace
		broken := slices.ContainsFunc(s.conditions, func(cond match.Condition) bool {
			return slices.Equal(cond.Path, label) && !cond.Holds(c.after)
		})
		if inReach && broken && match.AllHold(s.conditions, c.before) {
			return fmt.Errorf("%w would change the label %s, which the selector of %s relies on; use another key, or exclude this object", c.place, label, s.owner)
		}
	}
	return nil
}
