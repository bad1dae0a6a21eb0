package postrender

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// streamKind says what a run's documents are.
type streamKind int

const (
	releaseStream streamKind = iota
	crdStream                // a chart's crds/ folder
	hookStream               // hooks that Helm 3 will deploy unedited
)

// run is one pass over a stream. Each document is parsed, edited and written
// by itself, so that memory does not grow with the number of objects.
type run struct {
	*Renderer
	kind     streamKind
	docs     []manifest.Document
	found    []findings // by document
	outcomes []outcome  // by rule
	stamping *outcome   // of the top-level stamps
	planned  plannedAdditions
	// tokenSettings is read from the input when a default first needs it.
	tokenSettings func() tokenSettings
}

// outcome is what a rule has done so far. Documents are edited on all cores.
type outcome struct {
	matched, changed atomic.Bool
	// matchedChart leaves out hooks, which Helm 3 hides, and added objects.
	matchedChart atomic.Bool
}

// findings is what one document adds to the decisions about the whole stream.
type findings struct {
	log      []string
	refusals Refusals
	origin   origin
	// mayHavePods is set for a workload, and for each piece of a List.
	mayHavePods bool
	// addedKind is the kind of an object that a rule has added.
	addedKind string

	namesakes  []namesake
	selectors  []selector
	relabelled []relabelling
	configs    []config
	// awaiting has the indexes, among the objects that are left, of those that need a checksum.
	awaiting []int
	left     int
}

func (r *Renderer) newRun(stream []byte, kind streamKind) (*run, error) {
	docs, chatter, err := manifest.Split(stream)
	if err != nil {
		return nil, err
	}
	if len(chatter) > 0 {
		_, _ = r.log.Write(chatter)
	}
	input := manifest.CutLists(docs)
	return &run{
		Renderer:      r,
		kind:          kind,
		docs:          slices.Clone(input),
		found:         make([]findings, len(input)),
		outcomes:      make([]outcome, len(r.rules)),
		stamping:      &outcome{},
		tokenSettings: sync.OnceValue(func() tokenSettings { return readTokenSettings(input, r.scope) }),
	}, nil
}

func (r *run) all() (*bytes.Buffer, error) {
	if r.kind == releaseStream {
		r.planAdditions()
	}
	if err := manifest.Each(r.docs, r.editDocument); err != nil {
		return nil, err
	}
	inputSize := len(r.docs)
	if err := r.addObjects(); err != nil {
		return nil, err
	}
	for _, pass := range r.passes {
		if err := pass.finish(r); err != nil {
			return nil, err
		}
	}
	if err := r.report(); err != nil {
		return nil, err
	}
	return bytes.NewBuffer(manifest.Join(r.inInstallOrder(inputSize))), nil
}

func (r *run) editDocument(i int) error {
	parsed, rest, err := parse(r.docs[i], r.readsBody)
	if err != nil {
		return err
	}
	found := &r.found[i]
	for _, parsedObject := range parsed.Objects {
		o := &object{Object: parsedObject, run: r, found: found}
		found.origin = originOf(parsedObject)
		found.mayHavePods = o.List != nil || hasPods(o)
		o.recognizeAddition()
		if err := o.edit(); err != nil {
			return err
		}
	}
	edited, err := parsed.Edited()
	if err != nil {
		return err
	}
	edited.Text = append(edited.Text, rest...)
	r.docs[i] = edited
	return nil
}

// leastBody is the size from which it pays to leave a body unparsed.
const leastBody = 256

// parse leaves an object's body as text if nothing reads it, and Helm's mark
// shows that Helm has parsed it. Any other input is checked in full.
func parse(doc manifest.Document, readsBody func(head *manifest.Object) bool) (parsed *manifest.Parsed, rest []byte, err error) {
	mayBeMarked := doc.Source != "" || bytes.Contains(doc.Text, []byte(manifest.FilenameAnnotation))
	if mayBeMarked && !readsBody(guessKind(doc)) {
		head, rest := doc.ParseHead(leastBody)
		if head != nil && head.Objects[0].Source != "" && !readsBody(head.Objects[0]) {
			return head, rest, nil
		}
	}
	parsed, err = doc.Parse()
	return parsed, nil, err
}

// guessKind saves parsing a head for nothing. A wrong guess costs only time.
func guessKind(doc manifest.Document) *manifest.Object {
	field := func(key string) string {
		_, rest, _ := bytes.Cut(doc.Text[:min(len(doc.Text), leastBody)], []byte(key+": "))
		value, _, _ := bytes.Cut(rest, []byte("\n"))
		return string(value)
	}
	// With no kind near the top, assume the kind whose body is read least.
	return &manifest.Object{APIVersion: field("apiVersion"), Kind: cmp.Or(field("kind"), crdKind)}
}

// readsBody reports whether anything in the run may look past the metadata of an object.
func (r *run) readsBody(metadataOnly *manifest.Object) bool {
	head := &object{Object: metadataOnly, run: r}
	for i := range r.rules {
		if r.rules[i].readsBody(head) {
			return true
		}
	}
	if len(r.planned.namedLike(head)) > 0 {
		return true
	}
	return slices.ContainsFunc(r.passes, func(pass streamPass) bool { return pass.readsBody(head) })
}
