// Package helm4fix undoes the changes that Helm 4 makes to values around a post-renderer.
package helm4fix

import (
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Protect rewrites a post-renderer's output so that Helm 4's second pass changes no value.
func Protect(stream []byte) ([]byte, error) {
	stream, err := manifest.EditStream(stream, harden)
	if err != nil {
		return nil, err
	}
	// Helm would unwrap a List that is the only document.
	return append(stream, "---\n"...), nil
}

// MayBeDamaged is false only if the stream shows that Helm 4 changed no value.
func MayBeDamaged(stream []byte) bool { return len(stream) > 0 }

// RestoreFromStream undoes what the stream itself shows of Helm 4's first pass.
func RestoreFromStream(damaged []byte) ([]byte, error) {
	docs, err := parseDamaged(damaged)
	if err != nil {
		return nil, err
	}
	out := make([]manifest.Document, len(docs))
	for i, doc := range docs {
		out[i] = doc.Document
	}
	return manifest.Join(out), nil
}

// Restore undoes Helm 4's first pass, given the manifest and hooks of a render with no post-renderer.
func Restore(damaged, plain []byte) ([]byte, error) {
	docs, err := parseDamaged(damaged)
	if err != nil {
		return nil, err
	}
	originals, err := manifest.Objects(plain)
	if err != nil {
		return nil, err
	}
	twins := pairUp(manifest.ObjectsOf(docs), originals, objectIdentities)
	m := mender{mended: map[*yamledit.Node]*yamledit.Node{}}
	out := make([]manifest.Document, len(docs))
	for i, doc := range docs {
		for _, o := range doc.Objects {
			if err := m.object(o, twins[o]); err != nil {
				return nil, err
			}
		}
		if out[i], err = doc.Edited(); err != nil {
			return nil, err
		}
	}
	return manifest.Join(rewrapLists(out, docs, twins)), nil
}

// rewrapLists puts the items that Helm 4 took out of a List back into it, where
// that decides whether they are hooks.
func rewrapLists(out []manifest.Document, docs []*manifest.Parsed, twins map[*manifest.Object]*manifest.Object) []manifest.Document {
	places := map[*manifest.Object][]int{}
	matters := map[*manifest.Object]bool{}
	for i, doc := range docs {
		if len(doc.Objects) != 1 || doc.Objects[0].List != nil {
			continue
		}
		if twin := twins[doc.Objects[0]]; twin != nil && twin.List != nil {
			places[twin.List] = append(places[twin.List], i)
			matters[twin.List] = matters[twin.List] || twin.IsHook() || doc.Objects[0].IsHook()
		}
	}
	for list, indexes := range places {
		if !matters[list] {
			continue
		}
		var items []*yamledit.Node
		for _, i := range indexes {
			docs[i].Objects[0].DropAnnotations(manifest.FilenameAnnotation)
			items, out[i].Text = append(items, docs[i].Objects[0].Node), nil
		}
		wrapper := yamledit.With(list.Node, "items", yamledit.WithItems(nil, items))
		out[indexes[0]] = manifest.Encode(manifest.WithFilename(wrapper, list.Source), "")
	}
	return out
}

// parseDamaged copes with the items of a List, which Helm 4 makes into
// documents even if one has an alias for an anchor in another.
func parseDamaged(stream []byte) ([]*manifest.Parsed, error) {
	docs, _, err := manifest.Split(stream)
	if err != nil {
		return nil, err
	}
	parsed, err := manifest.ParseAll(docs)
	if err == nil {
		return parsed, nil
	}
	roots, streamErr := yamledit.ParseAll(stream)
	if streamErr != nil || len(roots) != len(docs) {
		return nil, err
	}
	for i, doc := range docs {
		if _, err := yamledit.Parse(doc.Text); err != nil {
			docs[i] = manifest.Encode(roots[i], "")
		}
	}
	return manifest.ParseAll(docs)
}
