package postrender

import (
	"errors"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Pods edits a pod spec. The keys apply in the order Patch, Default, Append.
type Pods struct {
	// Default fills, key by key, only what the chart left unset.
	Default YAML `json:"default,omitempty"`
	// Append adds list items after the chart's own, unless they are there already.
	Append YAML `json:"append,omitempty"`
	// Patch is a strategic merge patch, which wins over the chart.
	Patch YAML `json:"patch,omitempty"`
}

// Containers edits containers and init containers, as [Pods] does a pod spec.
type Containers struct {
	// Name selects containers. Without it, all are edited.
	Name Globs `json:"name,omitempty"`
	// Default fills, key by key, only what the chart left unset.
	Default YAML `json:"default,omitempty"`
	// Append adds list items after the chart's own, unless they are there already.
	Append YAML `json:"append,omitempty"`
	// Patch is a strategic merge patch, which wins over the chart.
	Patch YAML `json:"patch,omitempty"`
}

// specEdit is Pods or Containers, ready to run.
type specEdit struct {
	ofContainers bool
	names        Globs
	patch        *yamledit.Node
	defaults     []*leaf
	appends      []*leaf
}

func compilePods(r Rule) (transform, error) {
	if r.Pods == nil {
		return nil, nil
	}
	return specEdit{}.compile("pods", *r.Pods)
}

func compileContainers(r Rule) (transform, error) {
	c := r.Containers
	if c == nil {
		return nil, nil
	}
	if err := c.Name.Validate(); err != nil {
		return nil, err
	}
	edit := specEdit{ofContainers: true, names: c.Name}
	return edit.compile("containers", Pods{Default: c.Default, Append: c.Append, Patch: c.Patch})
}

func (e specEdit) compile(key string, given Pods) (transform, error) {
	if given == (Pods{}) {
		return nil, fmt.Errorf("%s needs default, append or patch", key)
	}
	defaults, defaultErr := e.parse(key+".default", given.Default)
	appends, appendErr := e.parse(key+".append", given.Append)
	patch, patchErr := e.parse(key+".patch", given.Patch)
	if err := errors.Join(defaultErr, appendErr, patchErr); err != nil {
		return nil, err
	}
	if err := validateSpecPatch(patch); err != nil {
		return nil, fmt.Errorf("%s.patch: %w", key, err)
	}
	e.patch = patch
	e.defaults = slices.DeleteFunc(leavesOf(defaults, nil), func(l *leaf) bool { return isUnset(l.value) })
	e.appends = leavesOf(appends, nil)
	for _, l := range slices.Concat(e.defaults, e.appends) {
		if slices.ContainsFunc(l.keys, isDirective) || hasDirective(l.value) {
			return nil, fmt.Errorf("%s: a directive such as $patch works only under patch", key)
		}
	}
	for _, l := range e.appends {
		if yamledit.TypeOf(l.value) != yamledit.List {
			return nil, fmt.Errorf("%s.append.%s is %s; it must be a list", key, l.path(nil), yamledit.TypeOf(l.value))
		}
	}
	return e, nil
}

// parse returns nil if text is empty.
func (e specEdit) parse(key string, text YAML) (*yamledit.Node, error) {
	roots, err := parseDocuments(key, text, yamledit.Map)
	if len(roots) == 0 {
		return nil, err
	}
	if len(roots) > 1 {
		return nil, fmt.Errorf("%s must be one document", key)
	}
	return conformSpec(key, inBlockStyle(roots[0]), e.ofContainers)
}

func validateSpecPatch(patch *yamledit.Node) error {
	if patch == nil {
		return nil
	}
	if given := directive(patch); given == "delete" || given == "replace" {
		return fmt.Errorf("`$patch: %s` belongs on a field", given)
	}
	return validateDirectives(patch)
}

func hasDirective(value *yamledit.Node) bool {
	found := false
	yamledit.Walk(value, func(key string, n *yamledit.Node) *yamledit.Node {
		found = found || isDirective(key)
		return n
	})
	return found
}

func (specEdit) traits() traits { return traits{readsBody: hasPods, essential: true} }

// apply leaves a lasting Job alone, unless the rule asks for Jobs or the Job changes anyway.
func (e specEdit) apply(o *object) error {
	before, applied := o.Node, o.defaults
	err := o.editPods(func(template *yamledit.Node, at yamledit.Path) (*yamledit.Node, error) {
		return e.editTemplate(o, template, at)
	})
	if err != nil || o.Node == before {
		return err
	}
	if o.isLastingJob() && !o.jobChanges && !o.rule.match.NamesKind("Job") {
		o.Node = before
		o.defaults = applied
		o.sparedJob = true
	}
	return nil
}

// reconsiderJob reports whether the edits must start again because another rule has
// changed a Job that was spared. Its pods may need both, as with a mirror and its pull secret.
func (o *object) reconsiderJob(input *yamledit.Node) bool {
	if !o.sparedJob {
		return false
	}
	template := yamledit.Get(input, "spec", "template")
	o.jobChanges = !yamledit.Equal(template, yamledit.Get(o.Node, "spec", "template"))
	if !o.jobChanges {
		o.warn(template, "pods and containers leave this Job alone, because Kubernetes refuses a change to a live Job's template; to edit it, name the kind Job under match, or else exclude it")
	}
	return o.jobChanges
}

func (e specEdit) editTemplate(o *object, template *yamledit.Node, at yamledit.Path) (*yamledit.Node, error) {
	pod := yamledit.Get(template, "spec")
	if yamledit.TypeOf(pod) != yamledit.Map {
		return template, nil
	}
	here := site{object: o, templatePath: at, template: template, path: at.Key("spec")}
	if !e.ofContainers {
		edited, err := e.edit(here, pod)
		return yamledit.With(template, "spec", edited), err
	}
	for _, list := range containerLists() {
		if yamledit.TypeOf(yamledit.Get(pod, list)) != yamledit.List {
			continue
		}
		containers, err := yamledit.MapItems(yamledit.Get(pod, list), func(i int, container *yamledit.Node) (*yamledit.Node, error) {
			name := itemField(container, "name")
			if yamledit.TypeOf(container) != yamledit.Map || !e.names.Matches(name) {
				return container, nil
			}
			in := here
			in.list = list
			in.container = name
			in.path = here.path.Key(list).Index(i)
			return e.edit(in, container)
		})
		if err != nil {
			return nil, err
		}
		pod = yamledit.With(pod, list, containers)
	}
	return yamledit.With(template, "spec", pod), nil
}

func containerLists() []string { return []string{"initContainers", "containers"} }

// site is a pod spec, or one of its containers, in an object.
type site struct {
	*object
	templatePath yamledit.Path
	template     *yamledit.Node
	// list and container are empty for the pod spec itself.
	list, container string
	path            yamledit.Path
}

// keys lead from the pod template to the site, as a merge counts them.
func (s site) keys() []string {
	if s.list == "" {
		return []string{"spec"}
	}
	return []string{"spec", s.list}
}

// edit patches first, so that the defaults are judged against the values that stay.
func (e specEdit) edit(at site, original *yamledit.Node) (*yamledit.Node, error) {
	spec := original
	var err error
	if e.patch != nil {
		if spec, err = newPodMerger(at.object).merge(spec, e.patch, at.keys()); err != nil {
			return nil, err
		}
	}
	spec = at.withDefaults(spec, e.defaults)
	for _, items := range e.appends {
		if spec, err = at.withAppended(spec, items); err != nil {
			return nil, err
		}
	}
	if e.patch != nil && yamledit.Equal(original, spec) { // what it removed may be back
		return original, nil
	}
	return spec, nil
}
