package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// plan is a deploy, taken apart into what Helm does with each object.
type plan struct {
	Deploy
	method
	client *Client
	// isLive is true if the outcome of every object is wanted, and not only refusals.
	isLive bool

	// steps are in Helm's order: the hooks before, the manifest, the hooks after.
	steps []*step
	// crdSteps are those of the steps that send a CRD.
	crdSteps []*step
	// baseline is the objects of the stored manifest, and removed those that the new one lacks.
	baseline, removed []*object
	// crdFiles are the objects of crds/, and crds its CRDs by the kind that each defines.
	crdFiles []*object
	crds     map[schema.GroupKind]*object
}

// step is one object that Helm sends, and what comes of that.
type step struct {
	*object
	// position is the step's index in the plan.
	position int
	// stored is the object in the baseline, or nil.
	stored *object
	// phase is "pre" or "post" for a hook, and empty for an object of the manifest.
	phase string
	// isChanged is true if the chart adds the object, or changes more than its volatile annotations.
	isChanged bool
	// isRepeated is true if the manifest has the object more than once.
	isRepeated bool

	sent, live, after fields
	lastTried         request
	refusals          []Refusal
	warnings          []string
	gap               gap
	isAdopted         bool
}

func (c *Client) newPlan(ctx context.Context, d Deploy, isLive bool) (*plan, error) {
	how, err := d.method()
	if err != nil {
		return nil, err
	}
	p := &plan{Deploy: d, method: how, client: c, isLive: isLive}

	read := c.wholeBody
	if !p.checksUnchanged() {
		read = c.skipCommonBodies(d.Baseline, d.Manifest)
	}
	p.baseline, err = readStream(d.Baseline, read)
	if err != nil {
		return nil, fmt.Errorf("reading the deployed release: %w", err)
	}
	targets, err := readStream(d.Manifest, read)
	if err != nil {
		return nil, err
	}
	hooks, err := readStream(d.Hooks, c.wholeBody)
	if err != nil {
		return nil, err
	}
	before := hooksOf(hooks, "pre-"+d.event())
	after := hooksOf(hooks, "post-"+d.event())
	crds, err := readStream(d.CRDs, c.wholeBody)
	if err != nil {
		return nil, err
	}
	if err := c.locate(ctx, d.Namespace, slices.Concat(p.baseline, crds, before, targets, after)); err != nil {
		return nil, err
	}

	p.crdFiles = crds
	p.crds = definitions(crds)
	p.addHooks(before, "pre")
	p.addManifest(targets)
	p.addHooks(slices.DeleteFunc(after, func(o *object) bool { return slices.Contains(before, o) }), "post")
	for _, s := range p.steps {
		if s.is(crdKind) {
			p.crdSteps = append(p.crdSteps, s)
		}
	}
	return p, nil
}

// checksUnchanged is also true on the move to server-side apply, which refuses objects that were accepted before.
func (p *plan) checksUnchanged() bool {
	return p.isLive || p.serverSide && p.LastApplyMethod != serverSideMethod
}

// skipCommonBodies returns a reader that reads only the head of a document that is in both streams.
func (c *Client) skipCommonBodies(baseline, target []byte) reader {
	common := documentTexts(baseline).Intersection(documentTexts(target))
	var heads memo[[]*object]
	return func(doc manifest.Document) ([]*object, error) {
		text := strings.TrimSpace(string(doc.Text))
		if !common.Has(text) {
			return c.wholeBody(doc)
		}
		return heads.get(text, func() ([]*object, error) { return c.headOnly(doc) })
	}
}

func documentTexts(stream []byte) sets.Set[string] {
	// A stream that can't be split is reported when it is read.
	docs, _, _ := manifest.Split(stream)
	texts := sets.New[string]()
	for _, doc := range docs {
		texts.Insert(strings.TrimSpace(string(doc.Text)))
	}
	return texts
}

func (d Deploy) event() string {
	if d.Install {
		return "install"
	}
	return "upgrade"
}

func hooksOf(hooks []*object, event string) []*object {
	var matching []*object
	for _, hook := range hooks {
		if slices.Contains(annotationList(hook.body, manifest.HookAnnotation), event) {
			matching = append(matching, hook)
		}
	}
	return matching
}

func annotationList(body fields, key string) []string {
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' || r == '\n' }
	return strings.FieldsFunc(strings.ToLower(annotation(body, key)), isSeparator)
}

func (p *plan) addHooks(hooks []*object, phase string) {
	for _, hook := range hooks {
		p.steps = append(p.steps, &step{object: hook, position: len(p.steps), phase: phase, isChanged: true})
	}
}

// addManifest pairs the new objects with the stored ones. Of an object that
// occurs twice, Helm patches from the first stored copy, and the last new one wins.
func (p *plan) addManifest(targets []*object) {
	stored := map[identity]*object{}
	for _, o := range slices.Backward(p.baseline) {
		stored[o.identity()] = o
	}
	steps := map[identity]*step{}
	for _, target := range targets {
		id := target.identity()
		earlier := steps[id]
		if earlier != nil && !target.hasGeneratedName() {
			earlier.object = target
			earlier.isRepeated = true
			continue
		}
		steps[id] = &step{object: target, position: len(p.steps), stored: stored[id], isChanged: true}
		p.steps = append(p.steps, steps[id])
	}
	for _, s := range steps {
		s.isChanged = differsFromStored(s)
	}
	for _, o := range p.baseline {
		id := o.identity()
		if steps[id] == nil && stored[id] == o {
			p.removed = append(p.removed, o)
		}
	}
}

func differsFromStored(s *step) bool {
	if s.stored == nil {
		return true
	}
	// Only the head is read of a document that is the same on both sides.
	if s.body == nil || s.stored.body == nil {
		return false
	}
	return !equalButVolatile(s.body, s.stored.body)
}

func equalButVolatile(a, b fields) bool {
	volatile := volatileKeys(a, b)
	return equal(withoutAnnotations(a, volatile), withoutAnnotations(b, volatile))
}

func volatileKeys(bodies ...fields) []string {
	keys := []string{manifest.VolatileAnnotation}
	for _, body := range bodies {
		keys = append(keys, strings.Split(annotation(body, manifest.VolatileAnnotation), ",")...)
	}
	return keys
}

func (s *step) isHook() bool { return s.phase != "" }

// isRecreated reports whether Helm deletes a hook's earlier object before it makes the new one.
func (s *step) isRecreated() bool {
	policies := annotationList(s.body, "helm.sh/hook-delete-policy")
	deletesFirst := len(policies) == 0 || slices.Contains(policies, "before-hook-creation")
	return s.isHook() && deletesFirst && !s.is(crdKind)
}

// precedes reports whether Helm may create or change the object of earlier before it sends that of s.
func (p *plan) precedes(earlier, s *step) bool {
	// Hooks run in the order of their weights, so any hook of the same phase may come first.
	isBefore := earlier.position < s.position || earlier != s && earlier.isHook() && earlier.phase == s.phase
	return isBefore && earlier.body != nil && (p.isLive || earlier.isChanged)
}
