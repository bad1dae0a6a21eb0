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
}

// Error is a fault in one object of the manifests. Find it with [errors.As].
//
//	Template string  the template that rendered the object, if known
//	Object   string  Kind/name, if known
//	Line     int     the line in the stream
//	Msg      string
//
// When deny or allowedRegistries refuse objects, the error is [Refusals].
type Error = manifest.Error

// Renderer applies rules. It is safe for concurrent use.
type Renderer struct {
	scope   match.Scope
	log     io.Writer
	explain bool

	stamps, pinned stamps
	volatile       volatile
	podTemplates   podTemplates
	rules          []rule
	passes         []streamPass
	// crdsApart is set if crds/ goes through a run that this Renderer knows nothing of.
	crdsApart bool
}

// New checks rules and returns their Renderer.
func New(rules Rules, options Options) (*Renderer, error) {
	if len(rules.Include) > 0 {
		return nil, errors.New("only a Loader reads included files")
	}
	if rules.CI {
		if options.LookupEnv == nil {
			return nil, errors.New("ci needs Options.LookupEnv")
		}
		rules = rules.withCIAnnotations(options.LookupEnv)
	}
	if err := cmp.Or(rules.validateStamps(), rules.CRDs.Validate()); err != nil {
		return nil, err
	}
	templates, err := newPodTemplates(rules.PodTemplates)
	if err != nil {
		return nil, err
	}
	r := &Renderer{
		scope:        match.Scope{Release: options.Release, Namespace: options.Namespace},
		log:          cmp.Or(options.Log, io.Discard),
		explain:      options.Explain,
		stamps:       newStamps(rules.Labels, rules.Annotations),
		pinned:       newStamps(rules.pinnedLabels, rules.pinnedAnnotations),
		volatile:     sorted(rules.VolatileAnnotations),
		podTemplates: templates,
		crdsApart:    rules.CRDs == CRDsUpgrade,
	}
	for i, spec := range rules.Rules {
		name := fmt.Sprintf("rule %d", i+1)
		if spec.origin != "" {
			name += " (" + spec.origin + ")"
		}
		if err := r.addRule(name, spec); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if !r.explain { // which tells of each rule by itself
		r.rules = joinStampRules(r.rules)
	}
	return r, nil
}

func (r *Renderer) addRule(name string, spec Rule) error {
	compiled, err := spec.compile()
	if err != nil {
		return err
	}
	for _, rule := range compiled {
		if rule.usesRelease() && r.scope.Release == "" {
			return match.ErrNoRelease
		}
		rule.name = name + rule.name
		rule.source = &spec
		r.rules = append(r.rules, rule)
		for _, step := range rule.steps {
			if step.stream != nil && !slices.Contains(r.passes, step.stream) {
				r.passes = append(r.passes, step.stream)
			}
		}
	}
	return nil
}

// IsEmpty reports whether r has nothing to change.
func (r *Renderer) IsEmpty() bool {
	return r.stamps.isEmpty() && len(r.volatile) == 0 && len(r.rules) == 0
}

// Run returns the edited manifests of one release. After an error there is no output.
func (r *Renderer) Run(manifests *bytes.Buffer) (*bytes.Buffer, error) {
	run, err := r.newRun(manifests.Bytes(), releaseStream)
	if err != nil {
		return nil, err
	}
	return run.all()
}
