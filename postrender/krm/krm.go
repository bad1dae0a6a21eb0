// Package krm offers the rules as a kyaml filter, for programs that are built
// on kustomize's libraries.
package krm

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/helm-stamp/helm-stamp/internal/krmfn"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// Filter applies rules to objects. The annotations by which kyaml, kustomize
// and kpt follow an object are hidden from the rules, and kept. Objects marked
// config.kubernetes.io/local-config pass unchanged.
type Filter struct {
	Rules   postrender.Rules
	Options postrender.Options
}

var _ kio.Filter = Filter{}

// Filter edits nodes in place. It returns those that are not deleted, followed
// by those that the rules add. After an error, no node has changed.
func (f Filter) Filter(nodes []*yaml.RNode) ([]*yaml.RNode, error) {
	renderer, err := postrender.New(f.Rules, f.Options)
	if err != nil {
		return nil, err
	}
	items := make([]*yaml.Node, len(nodes))
	for i, node := range nodes {
		items[i] = node.YNode()
	}
	outcome, err := krmfn.Apply(renderer, items)
	if err != nil {
		return nil, err
	}

	var kept []*yaml.RNode
	for i, edited := range outcome.Edited {
		if edited == nil {
			continue
		}
		if edited != items[i] {
			nodes[i].SetYNode(detach(edited))
		}
		kept = append(kept, nodes[i])
	}
	for _, added := range outcome.Added {
		kept = append(kept, yaml.NewRNode(detach(added)))
	}
	return kept, nil
}

// Load reads the rules in a functionConfig, which has apiVersion helm-stamp/v1,
// kind Rules, and the keys of a rules file under spec. Files that the rules
// name are relative to the working folder.
func Load(loader postrender.Loader, functionConfig *yaml.RNode) (postrender.Rules, error) {
	spec, err := krmfn.Spec(functionConfig.YNode())
	if err != nil {
		return postrender.Rules{}, err
	}
	return loader.LoadNode(krmfn.SpecName, spec)
}

// detach returns a copy of n that shares no node and has no alias, since the
// next filter will change it in place.
func detach(n *yaml.Node) *yaml.Node {
	detached := *yamledit.Resolve(n)
	detached.Anchor = ""
	detached.Tag = detached.ShortTag()
	detached.Content = nil
	for _, e := range yamledit.Entries(n) {
		detached.Content = append(detached.Content, detach(e.Key), detach(e.Value))
	}
	for _, item := range yamledit.Items(n) {
		detached.Content = append(detached.Content, detach(item))
	}
	if detached.Tag == yaml.NodeTagString && detached.Style == yaml.TaggedStyle {
		detached.Style = styleFor(detached.Value)
	}
	return &detached
}

// styleFor quotes a new string that kyaml would write as another value.
func styleFor(s string) yaml.Style {
	if s == "<<" || s != strings.TrimLeft(s, " \t\n") || yaml.IsValueNonString(s) {
		return yaml.DoubleQuotedStyle
	}
	return 0
}
