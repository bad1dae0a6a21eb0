package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/match"
)

// Rules says what to change. It is the rules file, helm-stamp.yaml.
type Rules struct {
	// Include names rules files, relative to this one. Their rules run first, and this file's keys win.
	Include Files `json:"include,omitempty"`
	// Labels go on every object.
	Labels Labels `json:"labels,omitempty"`
	// Annotations go on every object.
	Annotations Annotations `json:"annotations,omitempty"`
	// VolatileAnnotations go on every object, and a diff ignores them.
	VolatileAnnotations Annotations `json:"volatileAnnotations,omitempty"`
	// CI adds the repository, commit, ref and run URL as volatile annotations.
	CI bool `json:"ci,omitempty"`
	// CRDs says who deploys the chart's crds/ folder.
	CRDs CRDPolicy `json:"crds,omitempty" jsonschema:"enum=install,enum=upgrade"`
	// Diff holds the settings of the diff.
	Diff Diff `json:"diff,omitzero"`
	// PodTemplates says where further kinds keep a pod template.
	PodTemplates []PodTemplate `json:"podTemplates,omitempty"`
	// Rules run in order, each on the result of the one before.
	Rules []Rule `json:"rules,omitempty"`

	// The stamps that came by Override, which not even a patch may change.
	pinnedLabels      Labels
	pinnedAnnotations Annotations
}

// Rule is a set of edits and the objects that get them.
type Rule struct {
	// Match selects the objects. Without it the rule applies to all.
	Match *Match `json:"match,omitempty"`
	// Exclude leaves out objects that Match selects.
	Exclude *Match `json:"exclude,omitempty"`
	// Labels go on the object itself.
	Labels Labels `json:"labels,omitempty"`
	// Annotations go on the object itself.
	Annotations Annotations `json:"annotations,omitempty"`
	// PodLabels go on the object's pod template.
	PodLabels Labels `json:"podLabels,omitempty"`
	// PodAnnotations go on the object's pod template.
	PodAnnotations Annotations `json:"podAnnotations,omitempty"`
	// Checksums rolls pods when a ConfigMap or Secret that they use changes.
	Checksums bool `json:"checksums,omitempty"`
	// Images changes the images of containers.
	Images []Image `json:"images,omitempty"`
	// Patch is a strategic merge patch.
	Patch YAML `json:"patch,omitempty"`
	// PatchFile holds a strategic merge patch. It is relative to the rules file.
	PatchFile string `json:"patchFile,omitempty"`
	// JSONPatch is a list of RFC 6902 operations.
	JSONPatch YAML `json:"jsonPatch,omitempty"`
	// JSONPatchFile holds RFC 6902 operations. It is relative to the rules file.
	JSONPatchFile string `json:"jsonPatchFile,omitempty"`
	// Optional accepts a patch that matches nothing.
	Optional bool `json:"optional,omitempty"`

	origin string // file:line
}

// Files are paths that are relative to a rules file.
type Files []string

func (r *Rule) fileFields() []fileField {
	return []fileField{
		{key: "patch", text: &r.Patch, file: &r.PatchFile},
		{key: "jsonPatch", text: &r.JSONPatch, file: &r.JSONPatchFile},
	}
}

func (r *rule) selects(o *object) (bool, error) {
	scope := match.Scope{Release: o.run.options.Release, Namespace: o.run.options.Namespace}
	matched, err := r.match.Matches(o.Object, scope)
	if !matched || r.exclude == nil {
		return matched, err
	}
	excluded, err := r.exclude.Matches(o.Object, scope)
	return !excluded, err
}

func (r *rule) maySelect(class match.Class) bool {
	return r.match.Selects(class) != match.None && (r.exclude == nil || r.exclude.Selects(class) != match.All)
}

// UsesNamespace reports whether a rule of r matches on the namespace.
func (r Rules) UsesNamespace() bool {
	return slices.ContainsFunc(r.Rules, func(rule Rule) bool {
		compiled, err := rule.compile() // New reports the error
		return err == nil && (compiled.match.UsesNamespace() || compiled.exclude != nil && compiled.exclude.UsesNamespace())
	})
}

// rule is a Rule that is ready to run.
type rule struct {
	name              string
	match, exclude    *match.Matcher
	edits             []edit
	checksums         bool
	patches, optional bool
}

// edit is one transform with its settings.
type edit struct {
	apply func(*object) error
	// essential is set where an object that misses the edit may not work.
	essential bool
}

// compile fixes the order of the transforms within a rule. Patches come first,
// so that what they add is stamped too.
func (r Rule) compile() (rule, error) {
	out := rule{checksums: r.Checksums, patches: r.Patch != "" || r.JSONPatch != "", optional: r.Optional}
	if r.PatchFile != "" || r.JSONPatchFile != "" {
		return out, errors.New("only a Loader reads a patch file; set Patch or JSONPatch to its text")
	}
	patch, err := parseMergePatch(r.Patch)
	if err != nil {
		return out, err
	}
	if out.match, err = match.Compile(patch.narrow(r.Match)); err != nil {
		return out, err
	}
	if r.Exclude != nil {
		if out.exclude, err = match.Compile(r.Exclude); err != nil {
			return out, err
		}
	}
	if out.exclude != nil && out.exclude.Selects(match.Class{}) == match.All {
		return out, errors.New("exclude is empty, so it would leave out every object")
	}
	operations, err := parseJSONPatch(r.JSONPatch)
	if err != nil {
		return out, err
	}
	images, err := compileImages(r.Images)
	if err != nil {
		return out, err
	}
	add := func(used bool, e edit) {
		if used {
			out.edits = append(out.edits, e)
		}
	}
	own, pod := newStamps(r.Labels, r.Annotations), newStamps(r.PodLabels, r.PodAnnotations)
	add(r.Patch != "", edit{apply: patch.apply, essential: true})
	add(r.JSONPatch != "", edit{apply: operations.apply, essential: true})
	add(len(images) > 0, edit{apply: images.apply, essential: true})
	add(!own.isEmpty(), edit{apply: own.applyToObject})
	add(!pod.isEmpty(), edit{apply: pod.applyToPods})
	return out, cmp.Or(checkAll(r.Labels), checkAll(r.Annotations), checkAll(r.PodLabels), checkAll(r.PodAnnotations))
}

// Override adds the top-level stamps of stronger to r. They win over every
// stamp of the same key in r, those of its rules included.
func (r Rules) Override(stronger Rules) Rules {
	r.Rules = slices.Clone(r.Rules)
	for i := range r.Rules {
		rule := &r.Rules[i]
		rule.Labels = without(rule.Labels, stronger.Labels)
		rule.Annotations = without(rule.Annotations, stronger.Annotations, stronger.VolatileAnnotations)
	}
	r.pinnedLabels = union(r.pinnedLabels, stronger.Labels)
	r.pinnedAnnotations = union(without(r.pinnedAnnotations, stronger.VolatileAnnotations), stronger.Annotations)
	r.overrideStamps(stronger)
	return r
}

// overrideStamps leaves the maps of r as they are, and gives it new ones.
func (r *Rules) overrideStamps(stronger Rules) {
	r.Labels = union(r.Labels, stronger.Labels)
	r.Annotations = union(without(r.Annotations, stronger.VolatileAnnotations), stronger.Annotations)
	r.VolatileAnnotations = union(without(r.VolatileAnnotations, stronger.Annotations), stronger.VolatileAnnotations)
}

// AnnotationKeys lists the keys of the ordinary annotations that r writes on objects.
func (r Rules) AnnotationKeys() []string {
	all := union(nil, r.Annotations)
	for _, rule := range r.Rules {
		maps.Copy(all, rule.Annotations)
	}
	return slices.Sorted(maps.Keys(all))
}

func (r Rules) validateStamps() error {
	for _, key := range r.AnnotationKeys() {
		if _, both := r.VolatileAnnotations[key]; both {
			return fmt.Errorf("annotation %q is both volatile and not; keep one", key)
		}
	}
	size := 0
	for key, value := range union(r.Annotations, r.VolatileAnnotations) {
		size += len(key) + len(value)
	}
	return cmp.Or(checkAll(r.Labels), checkAll(r.Annotations), checkAll(r.VolatileAnnotations), checkAnnotationSize(size))
}

func union[M ~map[string]string](weaker, stronger M) M {
	out := make(M, len(weaker)+len(stronger))
	maps.Copy(out, weaker)
	maps.Copy(out, stronger)
	return out
}

func without[M ~map[string]string](m M, others ...M) M {
	m = maps.Clone(m)
	for _, other := range others {
		for key := range other {
			delete(m, key)
		}
	}
	return m
}
