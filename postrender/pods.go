package postrender

import (
	"errors"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// PodTemplate says where a kind keeps a pod template: a map with metadata and spec.
type PodTemplate struct {
	// Group is the kind's API group.
	Group string `json:"group"`
	// Kind is the kind.
	Kind string `json:"kind"`
	// Path leads to the template, as in spec.template.
	Path string `json:"path"`
}

const knativeGroup = "serving.knative.dev"

var knownPodTemplates = []PodTemplate{
	{"", "Pod", ""},
	{"", "PodTemplate", "template"},
	{"", "ReplicationController", "spec.template"},
	{"apps", "DaemonSet", "spec.template"},
	{"apps", "Deployment", "spec.template"},
	{"apps", "ReplicaSet", "spec.template"},
	{"apps", "StatefulSet", "spec.template"},
	{"batch", "CronJob", "spec.jobTemplate.spec.template"},
	{"batch", "Job", "spec.template"},
	{"apps.kruise.io", "CloneSet", "spec.template"},
	{"apps.kruise.io", "DaemonSet", "spec.template"},
	{"apps.kruise.io", "StatefulSet", "spec.template"},
	{"apps.openshift.io", "DeploymentConfig", "spec.template"},
	{"argoproj.io", "Rollout", "spec.template"},
	{"keda.sh", "ScaledJob", "spec.jobTargetRef.template"},
	{knativeGroup, "Configuration", "spec.template"},
	{knativeGroup, "Service", "spec.template"},
}

// Validate returns an error if a field is missing or malformed.
func (t PodTemplate) Validate() error {
	if t.Group == "" || t.Kind == "" {
		return errors.New("a pod template needs a group, a kind and a path")
	}
	_, err := yamledit.ParsePath(t.Path)
	return err
}

type groupKind struct{ group, kind string }

type podTemplates map[groupKind][]yamledit.Path

func newPodTemplates(extra []PodTemplate) (podTemplates, error) {
	for _, t := range extra {
		if err := t.Validate(); err != nil {
			return nil, err
		}
	}
	table := podTemplates{}
	for _, t := range slices.Concat(knownPodTemplates, extra) {
		path, _ := yamledit.ParsePath(t.Path) // a Pod's is empty: it is its own template
		key := groupKind{t.Group, t.Kind}
		table[key] = append(table[key], path)
	}
	return table, nil
}

func (o *object) podPaths() []yamledit.Path { return o.run.podTemplates[groupKind{o.Group(), o.Kind}] }

// editPods edits each pod template that the object has and that can change
// once it is live. It creates none.
func (o *object) editPods(edit func(template *yamledit.Node, prefix string) (*yamledit.Node, error)) error {
	if o.Group() == "batch" && o.Kind == "Job" && !o.IsHook() {
		return nil
	}
	for _, path := range o.podPaths() {
		template := path.Lookup(o.Node)
		if yamledit.TypeOf(template) != yamledit.Map {
			continue
		}
		if name := yamledit.Get(template, "metadata", "name"); o.Group() == knativeGroup && yamledit.Text(name) != "" {
			o.warn(name, "the pod template is left alone, because Knative refuses a change to one that has a name")
			continue
		}
		prefix := ""
		if len(path) > 0 {
			prefix = path.String() + "."
		}
		edited, err := edit(template, prefix)
		if err != nil {
			return err
		}
		root, err := path.Set(o.Node, edited)
		if err != nil {
			return o.Errorf(template, "%v", err)
		}
		o.Node = root
	}
	return nil
}

func (s stamps) applyToPods(o *object) error {
	return o.editPods(func(template *yamledit.Node, prefix string) (*yamledit.Node, error) {
		edited, err := s.stamped(o, template, prefix)
		o.noteRelabelling(yamledit.Get(template, "metadata", "labels"), yamledit.Get(edited, "metadata", "labels"))
		return edited, err
	})
}
