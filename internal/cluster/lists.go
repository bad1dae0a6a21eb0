package cluster

import (
	"bytes"
	"maps"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Helm validates a List itself, and refuses nulls in it that the server would accept.

// checkListItem finds the nulls among the labels, annotations and data of an item of a List.
func (p *plan) checkListItem(s *step) []Refusal {
	if !s.inList || p.SkipSchema || newBuiltIn(s.Ref) == nil {
		return nil
	}
	textMaps := map[string]fields{
		"metadata.annotations": mapAt(s.body, "metadata", "annotations"),
		"metadata.labels":      mapAt(s.body, "metadata", "labels"),
	}
	if s.is("ConfigMap") || s.is("Secret") {
		for _, name := range []string{"binaryData", "data", "stringData"} {
			textMaps[name] = mapAt(s.body, name)
		}
	}
	var refusals []Refusal
	for _, path := range slices.Sorted(maps.Keys(textMaps)) {
		texts := textMaps[path]
		for _, key := range slices.Sorted(maps.Keys(texts)) {
			if texts[key] == nil {
				refusals = append(refusals, Refusal{Field: joinPath(path, key), Reason: "Helm accepts no null here in an item of a List"})
			}
		}
	}
	return fatal(refusals)
}

// checkEmptyLists finds the Lists whose items are null, as a range over no values leaves them.
func (p *plan) checkEmptyLists() []Refusal {
	if p.SkipSchema || !mayHoldList(p.Manifest) {
		return nil
	}
	// The manifest has been read, so neither this nor decoding it fails.
	docs, _, _ := manifest.Split(p.Manifest)
	var refusals []Refusal
	for _, doc := range docs {
		// A CRD is large, and its descriptions often say "List".
		if !mayHoldList(doc.Text) || bytes.Contains(doc.Text, []byte("openAPIV3Schema")) {
			continue
		}
		body, _ := decodeYAML(doc.Text)
		if body["apiVersion"] == "v1" && body["kind"] == "List" && body["items"] == nil {
			refusals = append(refusals, Refusal{
				Object: newObject(body, doc.Source).Ref,
				Field:  "items",
				Reason: "Helm accepts no null here; an empty List needs `items: []`",
			})
		}
	}
	return fatal(refusals)
}

// mayHoldList spares most documents a second decoding.
func mayHoldList(text []byte) bool {
	return slices.ContainsFunc([]string{" List", `"List"`, "'List'"}, func(kind string) bool {
		return bytes.Contains(text, []byte(kind))
	})
}
