package postrender

import (
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/images"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// object is an object while the rules run over it.
type object struct {
	*manifest.Object
	run   *run
	found *findings
	rule  *rule // that is being applied
	// addedBy is set for an object that a rule adds. It misses the edits before that.
	addedBy *plannedAddition

	finder images.Finder

	attempt
	// What an earlier attempt has shown.
	jobChanges bool
	withheld   map[defaultID]string
}

// attempt is what one run of the rules over an object has found.
type attempt struct {
	patched       bool
	sparedJob     bool
	hookIsRefused bool
	wantsChecksum bool
	relabelled    []relabelling
	lastStamped   *yamledit.Node
	defaults      []appliedDefault
	formerNames   map[renamedImage][]string
}

// edit applies the stamps and the rules, and shows the result to the guards and the stream's passes.
func (o *object) edit() error {
	if again := repeatedMetadata(o.Node); again != nil {
		o.warn(again, `metadata appears twice, so Kubernetes reads one object here; is a "---" missing?`)
	}
	showFilename := o.hideFilename()
	if err := o.applyEdits(); err != nil || o.Node == nil {
		return err
	}
	if err := o.applyGuards(); err != nil {
		return err
	}
	for _, pass := range o.run.passes {
		pass.observe(o)
	}
	o.noteNamesakes()
	o.found.left++
	showFilename()
	return nil
}

// applyEdits starts again from the input when a later rule shows that an earlier one chose wrongly.
func (o *object) applyEdits() error {
	input, found := *o.Object, *o.found
	for {
		if err := o.attemptEdits(); err != nil || o.Node == nil {
			return err
		}
		// The Job comes last, because it warns if this attempt stands.
		if !o.reconsiderDefaults() && !o.reconsiderJob(input.Node) {
			return nil
		}
		*o.Object = input
		*o.found = found
		o.attempt = attempt{}
	}
}

func (o *object) attemptEdits() error {
	if err := o.applyTopLevelStamps(); err != nil {
		return err
	}
	first := 0
	if o.addedBy != nil {
		first = o.addedBy.rule
	}
	for i := first; i < len(o.run.rules); i++ {
		stages := []stage{patchStage, editStage}
		if o.addedBy != nil && i == first {
			stages = []stage{editStage}
		}
		if err := o.applyRule(i, stages...); err != nil || o.Node == nil {
			return err
		}
	}
	if o.patched {
		if err := o.explained("stamps", restoreStamps); err != nil {
			return err
		}
	}
	return o.explained("volatile stamps", o.run.volatile.apply)
}

func (o *object) applyTopLevelStamps() error {
	if o.run.stamps.isEmpty() {
		return nil
	}
	before := o.Node
	err := o.explained("stamps", o.run.stamps.apply)
	o.run.stamping.matched.Store(true)
	if o.Node != before {
		o.run.stamping.changed.Store(true)
	}
	return err
}

func (o *object) applyGuards() error {
	for i := range o.run.rules {
		rule := &o.run.rules[i]
		if !rule.hasStage(guardStage) {
			continue
		}
		// A guard that can never select anything would pass for one that holds.
		if err := rule.match.CheckPaths(o.Object); err != nil {
			return o.Errorf(nil, "%s: %v", rule.name, err)
		}
		if err := o.applyRule(i, guardStage); err != nil {
			return err
		}
	}
	return nil
}

// applyRule runs the given stages of a rule, if it selects the object.
func (o *object) applyRule(index int, stages ...stage) error {
	o.rule = &o.run.rules[index]
	selected, err := o.rule.selects(o)
	if !selected {
		return err
	}
	outcome := &o.run.outcomes[index]
	if o.addedBy == nil || o.addedBy.rule != index {
		outcome.matched.Store(true)
	}
	if len(o.rule.adds) > 0 && o.addedBy == nil && !o.IsHook() {
		outcome.matchedChart.Store(true)
	}
	before, wantedChecksum := o.Node, o.wantsChecksum
	for _, step := range o.rule.steps {
		if !slices.Contains(stages, step.stage) || o.Node == nil {
			continue
		}
		if err := o.applyStep(step); err != nil {
			return fmt.Errorf("%w, in %s", err, o.rule.name)
		}
	}
	if o.Node != before || o.wantsChecksum != wantedChecksum {
		outcome.changed.Store(true)
	}
	return nil
}

func (o *object) applyStep(step step) error {
	before := *o.Object
	if err := o.explained(o.rule.name, step.apply); err != nil {
		return err
	}
	if o.run.kind == hookStream && step.essential && !yamledit.Equal(before.Node, o.Node) {
		o.refuseHookChange(&before)
	}
	return nil
}

// namespace is empty only if neither the object nor the caller gives one.
func (o *object) namespace() string { return o.run.scope.NamespaceOf(o.Object) }

// mayBeOneNamespace takes an unknown namespace for any.
func mayBeOneNamespace(a, b string) bool { return a == b || a == "" || b == "" }

func repeatedMetadata(n *yamledit.Node) *yamledit.Node {
	content := yamledit.Resolve(n).Content
	seen := false
	for i := 0; i < len(content); i += 2 {
		if content[i].Value != "metadata" {
			continue
		}
		if seen {
			return content[i]
		}
		seen = true
	}
	return nil
}

// hideFilename takes off the annotation that only Helm 4's post-renderers get,
// so that rules see one object on every route. It returns what puts it back.
func (o *object) hideFilename() (show func()) {
	filename := o.Annotation(manifest.FilenameAnnotation)
	if filename == "" || len(o.run.rules) == 0 {
		return func() {}
	}
	input := o.Node
	o.DropAnnotations(manifest.FilenameAnnotation)
	hidden := o.Node
	return func() {
		if o.Node == hidden {
			o.Node = input
			return
		}
		marked := yamledit.Get(manifest.WithFilename(o.Node, filename), "metadata")
		o.Node = yamledit.With(o.Node, "metadata", yamledit.Assign(yamledit.Get(input, "metadata"), marked))
	}
}
