package cluster

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// change is one step as a diff shows it. A side without an object has no text.
type change struct {
	step          *step
	before, after manifest.Document
	drift         []Drift
}

// showChanges returns the objects that the steps change, as they are and as they will be.
func showChanges(steps []*step) (before, after []byte, drift []Drift, err error) {
	changes := make([]*change, len(steps))
	for i, s := range steps {
		changes[i] = &change{step: s}
	}
	if err := inParallel(changes, (*change).write); err != nil {
		return nil, nil, nil, err
	}
	var befores, afters []manifest.Document
	for _, c := range changes {
		befores = append(befores, c.before)
		afters = append(afters, c.after)
		drift = append(drift, c.drift...)
	}
	return manifest.Join(befores), manifest.Join(afters), drift, nil
}

func (c *change) write() (err error) {
	s := c.step
	before, after := s.sides()
	if equal(before, after) {
		return nil
	}
	volatile := volatileKeys(before, after)
	c.drift = driftOf(s, withoutAnnotations(before, volatile), withoutAnnotations(after, volatile))
	c.before, err = document(before, s.Source)
	if err != nil {
		return err
	}
	c.after, err = document(after, s.Source)
	return err
}

// sides returns what a diff shows of the object, before and after the step.
func (s *step) sides() (before, after fields) {
	before = s.visible(s.live)
	// The server gives the object in any version, but a release that stays on the old one breaks when that is removed.
	if before != nil && s.stored != nil {
		before["apiVersion"] = s.stored.APIVersion
	}
	return before, s.visible(s.withoutAllocations())
}

// visible leaves out what the server and Helm keep for themselves.
func (s *step) visible(body fields) fields {
	if body == nil {
		return nil
	}
	metadata := fields{}
	maps.Copy(metadata, mapAt(body, "metadata"))
	for _, key := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp", "selfLink"} {
		delete(metadata, key)
	}
	// kubectl's annotation repeats the whole object, with a Secret's values.
	dropKeys(metadata, "annotations", releaseAnnotation, namespaceAnnotation,
		"kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation")
	isChartsLabel := valueAt(s.body, "metadata", "labels", managedByLabel) != nil
	if !isChartsLabel && textAt(metadata, "labels", managedByLabel) == managedByHelm {
		dropKeys(metadata, "labels", managedByLabel)
	}
	shown := maps.Clone(body)
	shown["metadata"] = metadata
	delete(shown, "status")
	return shown
}

// withoutAllocations returns the result less the values that the server picks anew for each request.
func (s *step) withoutAllocations() fields {
	isNew := s.live == nil
	switch {
	case s.after == nil:
		return nil
	case isNew && (s.hasGeneratedName() || s.is("Job.batch") || s.is("Pod")):
		// These get names, selectors and volumes that differ each time.
		return foldStringData(s.Ref, s.sent)
	case s.is("Service"):
		return s.serviceWithoutAllocations()
	default:
		return s.after
	}
}

func (s *step) serviceWithoutAllocations() fields {
	service := clone(s.after)
	spec := mapAt(service, "spec")
	if textAt(s.live, "spec", "clusterIP") == "" && textAt(s.sent, "spec", "clusterIP") == "" {
		delete(spec, "clusterIP")
		delete(spec, "clusterIPs")
	}
	known := nodePortsOf(s.live).Union(nodePortsOf(s.sent))
	dropUnknown := func(parent fields, key string) {
		if !slices.ContainsFunc(leaves(parent[key]), known.Has) {
			delete(parent, key)
		}
	}
	dropUnknown(spec, "healthCheckNodePort")
	for _, port := range listAt(spec, "ports") {
		dropUnknown(mapAt(port), "nodePort")
	}
	return service
}

func document(body fields, source string) (manifest.Document, error) {
	if body == nil {
		return manifest.Document{}, nil
	}
	text, err := yaml.Marshal(body)
	if source != "" && !strings.Contains(source, "\n") {
		text = append([]byte(manifest.SourcePrefix+source+"\n"), text...)
	}
	return manifest.Document{Text: text, Source: source}, err
}
