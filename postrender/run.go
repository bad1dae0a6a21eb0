package postrender

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// run is one pass over a stream. Each document is parsed, edited and written
// by itself, so that only those that wait for a checksum stay in memory.
type run struct {
	*Renderer
	docs    []manifest.Document
	found   []findings
	matched []atomic.Bool // by rule
	frozen  bool          // the objects are hooks that Helm 3 will deploy unedited
}

// findings is what one document adds to the decisions about the whole stream.
type findings struct {
	log        []string
	configs    []config
	selectors  []selector
	relabelled []relabelling
	parsed     *manifest.Parsed // kept only if awaiting is not empty
	awaiting   []*object        // objects that still need their checksum
}

// object is an object while the rules run over it.
type object struct {
	*manifest.Object
	run   *run
	found *findings
}

func newRun(r *Renderer, docs []manifest.Document) *run {
	return &run{Renderer: r, docs: docs, found: make([]findings, len(docs)), matched: make([]atomic.Bool, len(r.rules))}
}

func (r *run) all() error {
	if err := manifest.Each(r.docs, r.editDocument); err != nil {
		return err
	}
	if err := r.checkSelectors(); err != nil {
		return err
	}
	if err := r.addChecksums(); err != nil {
		return err
	}
	return r.report()
}

func (r *run) editDocument(i int) error {
	parsed, err := r.docs[i].Parse()
	if err != nil {
		return err
	}
	found := &r.found[i]
	for _, o := range parsed.Objects {
		if err := r.editObject(&object{o, r, found}); err != nil {
			return err
		}
	}
	if len(found.awaiting) > 0 {
		found.parsed = parsed
		return nil
	}
	r.docs[i], err = parsed.Edited()
	return err
}

func (r *run) editObject(o *object) error {
	if again := repeatedMetadata(o.Node); again != nil {
		o.warn(again, `metadata appears twice, so Kubernetes reads one object here; is a "---" missing?`)
	}
	if err := o.apply("stamps", r.stamps.applyToObject); err != nil {
		return err
	}
	wantsChecksum := false
	for i := range r.rules {
		rule := &r.rules[i]
		selected, err := rule.selects(o)
		if err != nil {
			return o.Errorf(nil, "%s: %v", rule.name, err)
		}
		if !selected {
			continue
		}
		r.matched[i].Store(true)
		wantsChecksum = wantsChecksum || rule.checksums
		if err := r.applyRule(rule, o); err != nil || o.Node == nil {
			return err
		}
	}
	if err := o.apply("volatile stamps", r.volatile.apply); err != nil {
		return err
	}
	if r.usesPodLabels {
		o.collectSelectors()
	}
	if r.usesChecksums {
		o.collectConfig(wantsChecksum)
	}
	return nil
}

func (r *run) applyRule(rule *rule, o *object) error {
	for _, edit := range rule.edits {
		before := *o.Object
		if err := o.apply(rule.name, edit.apply); err != nil {
			return fmt.Errorf("%w, in %s", err, rule.name)
		}
		if r.frozen && edit.essential && !yamledit.Equal(before.Node, o.Node) {
			return before.Errorf(nil, "%s would change this hook, but Helm 3 deploys hooks unedited; to accept that, give the rule `exclude: {hook: true}`", rule.name)
		}
		if o.Node == nil {
			break
		}
	}
	return nil
}

// apply runs one edit. It explains by field and never by value, which may be secret.
func (o *object) apply(by string, edit func(*object) error) error {
	if !o.run.options.Explain {
		return edit(o)
	}
	before, name := o.Node, o.String()
	if o.Source != "" {
		name = o.Source + ": " + name
	}
	err := edit(o)
	if o.Node == nil {
		o.found.log = append(o.found.log, fmt.Sprintf("%s: %s deleted it", name, by))
		return err
	}
	for _, path := range yamledit.Changes(before, o.Node) {
		o.found.log = append(o.found.log, fmt.Sprintf("%s: %s changed %s", name, by, path))
	}
	return err
}

func (o *object) warn(at *yamledit.Node, msg string) {
	o.found.log = append(o.found.log, "warning: "+o.Errorf(at, "%s", msg).Error())
}

// namespace is empty only if neither the object nor the caller gives one.
func (o *object) namespace() string {
	if own := o.Namespace(); own != "" {
		return own
	}
	return o.run.options.Namespace
}

func repeatedMetadata(n *yamledit.Node) *yamledit.Node {
	content, seen := yamledit.Resolve(n).Content, false
	for i := 0; i < len(content); i += 2 {
		if content[i].Value == "metadata" {
			if seen {
				return content[i]
			}
			seen = true
		}
	}
	return nil
}

// report writes the log in stream order, and fails for a patch that found no object.
func (r *run) report() error {
	var log strings.Builder
	for _, found := range r.found {
		for _, line := range found.log {
			log.WriteString("helm-stamp: " + line + "\n")
		}
	}
	var err error
	for i, rule := range r.rules {
		if r.matched[i].Load() {
			continue
		}
		if r.options.Explain {
			log.WriteString("helm-stamp: " + rule.name + " matched nothing\n")
		}
		if err == nil && rule.mustMatch && rule.match.allowsRelease(r.options.Release) && !rule.exclude.isOnlyRelease(r.options.Release) {
			err = fmt.Errorf("%s: the patch matches no object; set `optional: true`, or name its `release` under match if it is meant for another one", rule.name)
		}
	}
	if log.Len() > 0 {
		_, _ = fmt.Fprint(r.options.Log, log.String()) // a lost warning is no reason to fail a deploy
	}
	return err
}
