// Package postrender adds labels, annotations and other edits to the manifests
// that a Helm chart renders. A [Renderer] is a PostRenderer for the Helm SDK.
//
// Kubernetes reads its output as the input plus the edits. Lines that no edit
// touches keep their bytes, and the stream has a bare "---" before each object.
package postrender

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/match"
)

// Options is what a [Renderer] cannot learn from the manifests.
type Options struct {
	// Release and Namespace are needed only by rules that match on them.
	// Namespace stands in for that of an object that states none.
	Release, Namespace string
	// LookupEnv is needed only for Rules.CI. It is usually os.LookupEnv.
	LookupEnv func(name string) (string, bool)
	// Log gets warnings, and the lines that Helm prints when it pulls a chart.
	Log io.Writer
	// Explain also logs which rule changed which field.
	Explain bool
	// FromHelm says that the manifests are Helm's own output. The body of a large
	// object that no rule reads is then passed on without a check of its syntax.
	FromHelm bool
}

// Renderer applies rules. It is safe for concurrent use.
type Renderer struct {
	options      Options
	stamps       stamps
	pinned       stamps
	volatile     volatile
	rules        []rule
	podTemplates podTemplates
	forCRDs      bool
	// Checksums and pod labels look at other objects than the one they edit.
	usesChecksums, usesPodLabels bool
}

// New checks rules and returns their Renderer.
func New(rules Rules, options Options) (*Renderer, error) {
	if rules.CI {
		if options.LookupEnv == nil {
			return nil, errors.New("ci needs Options.LookupEnv")
		}
		facts := CIAnnotations(options.LookupEnv)
		for _, key := range rules.AnnotationKeys() {
			delete(facts, key)
		}
		rules.VolatileAnnotations = union(facts, rules.VolatileAnnotations)
	}
	if err := cmp.Or(rules.validateStamps(), rules.CRDs.Validate()); err != nil {
		return nil, err
	}
	options.Log = cmp.Or(options.Log, io.Discard)
	r := &Renderer{options: options, stamps: newStamps(rules.Labels, rules.Annotations), volatile: sorted(rules.VolatileAnnotations)}
	r.pinned = newStamps(rules.pinnedLabels, rules.pinnedAnnotations)
	var err error
	if r.podTemplates, err = newPodTemplates(rules.PodTemplates); err != nil {
		return nil, err
	}
	for i, spec := range rules.Rules {
		rule, err := spec.compile()
		if rule.name = fmt.Sprintf("rule %d", i+1); spec.origin != "" {
			rule.name += " (" + spec.origin + ")"
		}
		if err == nil && options.Release == "" && (rule.match.UsesRelease() || rule.exclude != nil && rule.exclude.UsesRelease()) {
			err = match.ErrNoRelease
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", rule.name, err)
		}
		r.rules = append(r.rules, rule)
		r.usesChecksums = r.usesChecksums || spec.Checksums
		r.usesPodLabels = r.usesPodLabels || len(spec.PodLabels) > 0
	}
	return r, nil
}

// IsEmpty reports whether r has nothing to change.
func (r *Renderer) IsEmpty() bool {
	return r.stamps.isEmpty() && len(r.volatile) == 0 && len(r.rules) == 0
}

// Run returns the edited manifests. After an error there is no output.
func (r *Renderer) Run(manifests *bytes.Buffer) (*bytes.Buffer, error) {
	docs, chatter, err := manifest.Split(manifests.Bytes())
	if err != nil {
		return nil, err
	}
	if len(chatter) > 0 {
		_, _ = r.options.Log.Write(chatter)
	}
	run := newRun(r, docs)
	if err := run.all(); err != nil {
		return nil, err
	}
	return bytes.NewBuffer(manifest.Join(run.docs)), nil
}

// EditsHooks reports whether [Renderer.CheckHooks] can fail.
func (r *Renderer) EditsHooks() bool {
	return slices.ContainsFunc(r.rules, func(rule rule) bool {
		return rule.maySelect(match.Class{Release: r.options.Release, Hooks: true}) && slices.ContainsFunc(rule.edits, func(e edit) bool { return e.essential })
	})
}

// CheckHooks returns an error if an image or patch rule would change one of
// hooks. Helm 3 gives no hook to a post-renderer, so the change would be lost.
func (r *Renderer) CheckHooks(render func() ([]byte, error)) error {
	if !r.EditsHooks() {
		return nil
	}
	hooks, err := render()
	if err != nil {
		return err
	}
	docs, _, err := manifest.Split(hooks)
	if err != nil {
		return err
	}
	run := newRun(r, docs)
	run.frozen = true
	return manifest.Each(docs, run.editDocument)
}

// RunCRDs edits the documents of a chart's crds/ folder, apart from the release.
// A patch need not match any of them. Give the release's manifests to rest.
func (r *Renderer) RunCRDs(crds *bytes.Buffer) (out *bytes.Buffer, rest *Renderer, err error) {
	docs, _, err := manifest.Split(crds.Bytes())
	if err != nil {
		return nil, nil, err
	}
	lenient := *r
	lenient.forCRDs = true
	run := newRun(&lenient, docs)
	if err := run.all(); err != nil {
		return nil, nil, err
	}
	after := *r
	after.rules = slices.Clone(r.rules)
	for i := range after.rules {
		after.rules[i].optional = after.rules[i].optional || run.matched[i].Load()
	}
	return bytes.NewBuffer(manifest.Join(run.docs)), &after, nil
}
