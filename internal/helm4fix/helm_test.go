package helm4fix

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamltest"
)

// This file models what Helm 4.3 does with rendered templates, on the real
// kyaml. The end-to-end scenarios run Helm itself.

// templates maps a template's path to the text that it rendered.
type templates map[string]string

var separator = regexp.MustCompile(`(?m)^---[ \t]*`)

func documentsIn(text string) []string {
	var docs []string
	for _, doc := range separator.Split(text, -1) {
		if strings.TrimSpace(doc) != "" {
			docs = append(docs, strings.TrimLeft(doc, " \t\n"))
		}
	}
	return docs
}

// plain returns the manifest and then the hooks.
func (ts templates) plain() []byte {
	var objects, hooks string
	for _, name := range slices.Sorted(maps.Keys(ts)) {
		for _, doc := range documentsIn(ts[name]) {
			var o yamltest.Object
			_ = yaml.Unmarshal([]byte(doc), &o) // values reports a document that is invalid
			head := "---\n" + manifest.SourcePrefix + name + "\n"
			if yamltest.Get(o, "metadata", "annotations", manifest.HookAnnotation) != nil {
				hooks += head + strings.TrimSuffix(doc, "\n") + "\n"
			} else {
				objects += head + doc + "\n"
			}
		}
	}
	return []byte(objects + hooks)
}

// firstPass returns the stream that a post-renderer gets.
func (ts templates) firstPass() ([]byte, error) {
	var all []*kyaml.RNode
	for _, name := range slices.Sorted(maps.Keys(ts)) {
		for _, doc := range documentsIn(ts[name]) {
			nodes, err := kio.ParseAll(doc)
			if err != nil {
				return nil, err
			}
			for _, n := range nodes {
				if err := n.PipeE(kyaml.SetAnnotation(manifest.FilenameAnnotation, name)); err != nil {
					return nil, err
				}
			}
			all = append(all, nodes...)
		}
	}
	stream, err := kio.StringAll(all)
	return []byte(stream), err
}

// secondPass returns what Helm deploys of a post-renderer's output.
func secondPass(stream []byte) ([]byte, error) {
	nodes, err := kio.ParseAll(string(stream))
	if err != nil {
		return nil, err
	}
	byName := map[string][]*kyaml.RNode{}
	for _, n := range nodes {
		name := n.GetAnnotations()[manifest.FilenameAnnotation]
		if err := n.PipeE(kyaml.ClearAnnotation(manifest.FilenameAnnotation)); err != nil {
			return nil, err
		}
		byName[name] = append(byName[name], n)
	}
	ts := templates{}
	for name, nodes := range byName {
		ts[name], err = kio.StringAll(nodes)
		if err != nil {
			return nil, err
		}
	}
	return ts.plain(), nil
}

// values returns each document as Kubernetes reads it, in sorted JSON. A List stays whole.
func values(stream []byte) ([]string, error) {
	var all []string
	for _, doc := range documentsIn(string(stream)) {
		var o yamltest.Object
		if err := yaml.Unmarshal([]byte(doc), &o); err != nil {
			return nil, err
		}
		if o == nil {
			continue
		}
		dropEmptyMetadata(o)
		text, err := json.Marshal(o)
		if err != nil {
			return nil, err
		}
		all = append(all, string(text))
	}
	slices.Sort(all)
	return all, nil
}

// dropEmptyMetadata removes what means the same to Kubernetes as its absence.
func dropEmptyMetadata(o yamltest.Object) {
	metadata, _ := o["metadata"].(yamltest.Object)
	if annotations, _ := metadata["annotations"].(yamltest.Object); len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	if len(metadata) == 0 {
		delete(o, "metadata")
	}
	items, _ := o["items"].([]any)
	for _, item := range items {
		if item, ok := item.(yamltest.Object); ok {
			dropEmptyMetadata(item)
		}
	}
}
