package postrender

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
	// Pods edits the object's pod spec.
	Pods *Pods `json:"pods,omitempty"`
	// Containers edits each container and init container of the object's pod spec.
	Containers *Containers `json:"containers,omitempty"`
	// Checksums rolls pods when a ConfigMap or Secret that they use changes.
	Checksums bool `json:"checksums,omitempty"`
	// Images changes images, wherever the object names them.
	Images []Image `json:"images,omitempty"`
	// AllowedRegistries fails the run for each image that ends up anywhere else.
	AllowedRegistries Registries `json:"allowedRegistries,omitempty"`
	// Deny fails the run with this message for each object that the rule selects in the end.
	Deny string `json:"deny,omitempty"`
	// Add is an object, or a list of objects, to put into the release.
	Add YAML `json:"add,omitempty"`
	// AddFile holds objects to put into the release. It is relative to the rules file.
	AddFile string `json:"addFile,omitempty"`
	// Patch is a strategic merge patch.
	Patch YAML `json:"patch,omitempty"`
	// PatchFile holds strategic merge patches. It is relative to the rules file.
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
		{key: "add", text: &r.Add, file: &r.AddFile, hasVariables: true},
	}
}
