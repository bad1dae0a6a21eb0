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

func knownPodTemplates() []PodTemplate {
	const usual = "spec.template"
	return []PodTemplate{
		{Kind: "Pod"}, // it is its own template
		{Kind: "PodTemplate", Path: "template"},
		{Kind: "ReplicationController", Path: usual},
		{Group: "apps", Kind: "DaemonSet", Path: usual},
		{Group: "apps", Kind: "Deployment", Path: usual},
		{Group: "apps", Kind: "ReplicaSet", Path: usual},
		{Group: "apps", Kind: "StatefulSet", Path: usual},
		{Group: "batch", Kind: "CronJob", Path: "spec.jobTemplate.spec.template"},
		{Group: "batch", Kind: "Job", Path: usual},
		{Group: "apps.kruise.io", Kind: "CloneSet", Path: usual},
		{Group: "apps.kruise.io", Kind: "DaemonSet", Path: usual},
		{Group: "apps.kruise.io", Kind: "StatefulSet", Path: usual},
		{Group: "apps.openshift.io", Kind: "DeploymentConfig", Path: usual},
		{Group: "argoproj.io", Kind: "Rollout", Path: usual},
		{Group: "keda.sh", Kind: "ScaledJob", Path: "spec.jobTargetRef.template"},
		{Group: knativeGroup, Kind: "Configuration", Path: usual},
		{Group: knativeGroup, Kind: "Service", Path: usual},
	}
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
	for _, t := range slices.Concat(knownPodTemplates(), extra) {
		path, _ := yamledit.ParsePath(t.Path) // fails only for a Pod's, which is empty
		key := groupKind{group: t.Group, kind: t.Kind}
		if !slices.ContainsFunc(table[key], func(known yamledit.Path) bool { return slices.Equal(known, path) }) {
			table[key] = append(table[key], path)
		}
	}
	return table, nil
}

func (o *object) podPaths() []yamledit.Path {
	return o.run.podTemplates[groupKind{group: o.Group(), kind: o.Kind}]
}

func hasPods(o *object) bool { return len(o.podPaths()) > 0 }

// isLastingJob reports whether o is a Job that Helm updates, rather than makes
// anew as it does a hook. Kubernetes refuses a change to its pod template.
func (o *object) isLastingJob() bool { return o.Kind == "Job" && o.Group() == "batch" && !o.IsHook() }

// templateEdit returns a pod template with a change. at is the template's path in the object.
type templateEdit func(template *yamledit.Node, at yamledit.Path) (*yamledit.Node, error)

// editPods edits each pod template that the object has. It creates none.
func (o *object) editPods(edit templateEdit) error {
	for _, path := range o.podPaths() {
		template := path.Lookup(o.Node)
		if yamledit.TypeOf(template) != yamledit.Map {
			continue
		}
		if name := yamledit.Get(template, "metadata", "name"); o.Group() == knativeGroup && yamledit.Text(name) != "" {
			o.warn(name, "the pod template is left alone, because Knative refuses a change to one that has a name")
			continue
		}
		edited, err := edit(template, path)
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
