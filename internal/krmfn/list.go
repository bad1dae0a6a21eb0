package krmfn

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
	"github.com/helm-stamp/helm-stamp/postrender"
)

const (
	listKind = "ResourceList"
	// listVersions starts each apiVersion of a ResourceList: v1, v1alpha1 and v1beta1.
	listVersions = "config.kubernetes.io/v1"
)

// List is the ResourceList that a KRM function is called with.
type List struct {
	doc      *yamledit.Doc
	warnings []*yamledit.Node
}

// ParseList returns nil if input is anything but one ResourceList.
func ParseList(input []byte) (*List, error) {
	input, err := manifest.Decode(input)
	if err != nil || !bytes.Contains(input, []byte(listVersions)) || !bytes.Contains(input, []byte(listKind)) {
		return nil, err
	}
	docs, _, err := manifest.Split(input)
	docs = slices.DeleteFunc(docs, manifest.Document.IsBlank)
	if err != nil || len(docs) != 1 {
		return nil, err
	}
	// Too large to parse, it would be edited in pieces as any List, and its functionConfig missed.
	if err := yamledit.CheckSize(docs[0].Text); err != nil {
		return nil, err
	}
	doc, err := yamledit.Parse(docs[0].Text)
	if err != nil {
		return nil, nil //nolint:nilerr // the filter gives this error with its template and object
	}
	apiVersion := yamledit.Text(yamledit.Get(doc.Root, "apiVersion"))
	if !strings.HasPrefix(apiVersion, listVersions) || yamledit.Text(yamledit.Get(doc.Root, "kind")) != listKind {
		return nil, nil
	}
	return &List{doc: doc}, nil
}

// Rules returns the functionConfig's rules as the text of a rules file, or nil if there is no functionConfig.
func (l *List) Rules() ([]byte, error) {
	config := yamledit.Get(l.doc.Root, "functionConfig")
	isEmptyMap := yamledit.TypeOf(config) == yamledit.Map && len(config.Content) == 0
	if yamledit.TypeOf(config) == yamledit.Null || isEmptyMap {
		return nil, nil
	}
	spec, err := Spec(config)
	if err != nil {
		return nil, err
	}
	return yamledit.Encode(spec), nil
}

// Log returns the log for the Renderer. It writes to stderr, and keeps the warnings for the results.
func (l *List) Log(stderr io.Writer) io.Writer { return listLog{list: l, stderr: stderr} }

type listLog struct {
	list   *List
	stderr io.Writer
}

func (w listLog) Write(p []byte) (int, error) {
	text := withoutLines(string(p))
	for line := range strings.Lines(text) {
		if warning, ok := strings.CutPrefix(line, "helm-stamp: warning: "); ok {
			w.list.warnings = append(w.list.warnings, newResult("warning", strings.TrimSpace(warning), nil))
		}
	}
	_, err := io.WriteString(w.stderr, text)
	return len(p), err
}

// Run returns the ResourceList with its items edited. All else keeps its bytes.
func (l *List) Run(renderer *postrender.Renderer) ([]byte, error) {
	list := yamledit.Get(l.doc.Root, "items")
	if t := yamledit.TypeOf(list); t != yamledit.List && t != yamledit.Null {
		return nil, fmt.Errorf("the ResourceList's items is %s; it must be a list", t)
	}
	before := yamledit.Items(list)
	outcome, err := Apply(renderer, before)
	if err != nil {
		return nil, err
	}
	var after []*yamledit.Node
	for i, item := range outcome.Edited {
		if item != nil {
			after = append(after, yamledit.InPlaceOf(before[i], item))
		}
	}
	for _, item := range outcome.Added {
		after = append(after, yamledit.Unplaced(item))
	}
	root := yamledit.With(l.doc.Root, "items", yamledit.WithItems(list, after))
	return l.doc.Rewrite(withResults(root, l.warnings))
}

// Failed returns the ResourceList with its items as they came, and err in its results.
func (l *List) Failed(err error) ([]byte, error) {
	failures, ok := errors.AsType[Failures](err)
	results := slices.Clone(l.warnings)
	if !ok {
		results = append(results, newResult("error", err.Error(), nil))
	}
	for _, f := range failures {
		results = append(results, newResult("error", f.Error(), f.Item))
	}
	return l.doc.Rewrite(withResults(l.doc.Root, results))
}

func withResults(root *yamledit.Node, results []*yamledit.Node) *yamledit.Node {
	if len(results) == 0 {
		return root
	}
	earlier := yamledit.Get(root, "results")
	all := slices.Concat(yamledit.Items(earlier), results)
	return yamledit.With(root, "results", yamledit.WithItems(earlier, all))
}

// newResult returns an element of results, about item if that is not nil.
func newResult(severity, message string, item *yamledit.Node) *yamledit.Node {
	result := yamledit.EditMap(nil)
	result.SetString("message", message)
	result.SetString("severity", severity)
	if ref := resourceRef(item); ref != nil {
		result.Set("resourceRef", ref)
	}
	if file := fileOf(item); file != nil {
		result.Set("file", file)
	}
	return result.Node()
}

func resourceRef(item *yamledit.Node) *yamledit.Node {
	ref := yamledit.EditMap(nil)
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		if value := yamledit.Text(yamledit.Get(item, path...)); value != "" {
			ref.SetString(path[len(path)-1], value)
		}
	}
	return ref.Node()
}

func fileOf(item *yamledit.Node) *yamledit.Node {
	o := manifest.Object{Node: item}
	annotation := func(name string) string {
		return cmp.Or(o.Annotation(internalPrefix+name), o.Annotation("config.kubernetes.io/"+name))
	}
	if annotation("path") == "" {
		return nil
	}
	file := yamledit.WithString(nil, "path", annotation("path"))
	if index, err := strconv.Atoi(annotation("index")); err == nil {
		file = yamledit.With(file, "index", yamledit.NewPlain(strconv.Itoa(index)))
	}
	return file
}
