package postrender

import (
	"cmp"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// podStamps are the labels and annotations of an object's pods.
type podStamps struct{ stamps stamps }

func compilePodStamps(r Rule) (transform, error) {
	s := newStamps(r.PodLabels, r.PodAnnotations)
	if s.isEmpty() {
		return nil, nil
	}
	return podStamps{stamps: s}, cmp.Or(checkAll(r.PodLabels), checkAll(r.PodAnnotations))
}

func (p podStamps) traits() traits {
	t := traits{readsBody: func(head *object) bool { return hasPods(head) || hasPodMetadata(head) }}
	if len(p.stamps.labels) > 0 {
		t.stream = selectorPass{}
	}
	return t
}

// hasPodMetadata reports whether the Prometheus operator makes o's pods, from spec.podMetadata.
func hasPodMetadata(o *object) bool {
	kinds := []string{"Alertmanager", "Prometheus", "PrometheusAgent", "ThanosRuler"}
	return o.Group() == "monitoring.coreos.com" && slices.Contains(kinds, o.Kind)
}

func (p podStamps) apply(o *object) error {
	switch {
	case o.isLastingJob():
		return nil
	case hasPodMetadata(o):
		return p.applyToPodMetadata(o)
	}
	return o.editPods(func(template *yamledit.Node, at yamledit.Path) (*yamledit.Node, error) {
		return p.stamped(o, template, at, "metadata")
	})
}

func (p podStamps) applyToPodMetadata(o *object) error {
	spec, at := yamledit.Get(o.Node, "spec"), yamledit.Path{}.Key("spec")
	if !isMapOrNull(spec) {
		return o.wrongType(spec, at, yamledit.Map)
	}
	edited, err := p.stamped(o, spec, at, "podMetadata")
	if err != nil {
		return err
	}
	o.Node = yamledit.With(o.Node, "spec", edited)
	return nil
}

func (p podStamps) stamped(o *object, holder *yamledit.Node, at yamledit.Path, key string) (*yamledit.Node, error) {
	edited, err := p.stamps.stamped(o, holder, at, key)
	if err != nil {
		return nil, err
	}
	o.noteRelabelling(yamledit.Get(holder, key, "labels"), yamledit.Get(edited, key, "labels"))
	return edited, nil
}
