package postrender

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/match"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

const crdKind = "CustomResourceDefinition"

// run is one pass over a stream. Each document is parsed, edited and written
// by itself, so that memory does not grow with the number of objects.
type run struct {
	*Renderer
	docs             []manifest.Document
	found            []findings
	matched, changed []atomic.Bool // by rule
	frozen           bool          // the objects are hooks that Helm 3 will deploy unedited
}

// findings is what one document adds to the decisions about the whole stream.
type findings struct {
	log        []string
	configs    []config
	selectors  []selector
	relabelled []relabelling
	awaiting   []int // the objects, of those that are left, that still need their checksum
}

// object is an object while the rules run over it.
type object struct {
	*manifest.Object
	run                    *run
	found                  *findings
	patched, wantsChecksum bool
	relabelled             []relabelling
	formerNames            map[string][]string // of images that a rule has renamed
}

func newRun(r *Renderer, docs []manifest.Document) *run {
	return &run{Renderer: r, docs: docs, found: make([]findings, len(docs)),
		matched: make([]atomic.Bool, len(r.rules)), changed: make([]atomic.Bool, len(r.rules))}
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
	parsed, rest, err := r.parse(r.docs[i])
	if err != nil {
		return err
	}
	found := &r.found[i]
	left := 0
	for _, parsedObject := range parsed.Objects {
		o := &object{Object: parsedObject, run: r, found: found}
		if err := r.editObject(o); err != nil {
			return err
		}
		if o.Node == nil {
			continue
		}
		if o.wantsChecksum && len(o.podPaths()) > 0 {
			found.awaiting = append(found.awaiting, left)
		}
		left++
	}
	r.docs[i], err = parsed.Edited()
	r.docs[i].Text = append(r.docs[i].Text, rest...)
	return err
}

// parse leaves the rest of a document as text where that cannot change the result.
func (r *run) parse(doc manifest.Document) (parsed *manifest.Parsed, rest []byte, err error) {
	const large = 4 << 10
	if r.options.FromHelm && len(doc.Text) > large {
		if head, rest := doc.ParseHead(large); head != nil && !r.readsBody(head.Objects[0].Kind) {
			return head, rest, nil
		}
	}
	parsed, err = doc.Parse()
	return parsed, nil, err
}

// readsBody reports whether a rule may look past the metadata of an object of kind.
func (r *run) readsBody(kind string) bool {
	if kind != crdKind { // the one kind that images, pod labels and checksums pass over
		return len(r.rules) > 0
	}
	return slices.ContainsFunc(r.rules, func(rule rule) bool {
		return (rule.patches || rule.match.ReadsBody() || rule.exclude != nil && rule.exclude.ReadsBody()) && rule.maySelect(match.Class{Kind: kind})
	})
}

func (r *run) editObject(o *object) error {
	if again := repeatedMetadata(o.Node); again != nil {
		o.warn(again, `metadata appears twice, so Kubernetes reads one object here; is a "---" missing?`)
	}
	if err := o.apply("stamps", r.stamps.applyToObject); err != nil {
		return err
	}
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
		o.wantsChecksum = o.wantsChecksum || rule.checksums
		before := o.Node
		err = r.applyRule(rule, o)
		if o.Node != before || rule.checksums {
			r.changed[i].Store(true)
		}
		if err != nil || o.Node == nil {
			return err
		}
	}
	if o.patched {
		if err := o.apply("stamps", r.restoreStamps); err != nil {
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
		o.collectConfig()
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
