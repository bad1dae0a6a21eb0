package postrender

import (
	"bytes"
	"slices"
	"strings"
)

const crdKind = "CustomResourceDefinition"

// RunCRDs edits the documents of a chart's crds/ folder, apart from the release.
// It adds no object, and a patch need not match. Give the release's manifests
// to rest, which fails for a patch that matches in neither stream.
func (r *Renderer) RunCRDs(crds *bytes.Buffer) (out *bytes.Buffer, rest *Renderer, err error) {
	run, err := r.newRun(crds.Bytes(), crdStream)
	if err != nil {
		return nil, nil, err
	}
	out, err = run.all()
	if err != nil {
		return nil, nil, err
	}
	rest = new(*r)
	rest.crdsApart = false
	rest.rules = slices.Clone(r.rules)
	for i := range rest.rules {
		if run.outcomes[i].matched.Load() {
			rest.rules[i].needsTarget = false
		}
	}
	return out, rest, nil
}

// mayNameCRD is false if target has only plain names without the dot that every CRD's has.
func mayNameCRD(target *Match) bool {
	if target == nil || target.Name == nil {
		return true
	}
	return slices.ContainsFunc(target.Name, func(name string) bool { return strings.ContainsAny(name, ".*?[") })
}
