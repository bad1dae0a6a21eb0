package helm

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// repairing returns edit for Helm 4, which re-encodes the stream before and
// after a post-renderer and changes some values both times. A render without
// one shows what the values were.
func (w *Wrapper) repairing(edit filter, args Args, via renderer) filter {
	return func(ctx context.Context, manifests []byte) ([]byte, error) {
		plain, err := via(ctx, w.Helm, args)
		if err != nil {
			return nil, fmt.Errorf("rendering once more to see which values Helm 4 changed: %w", err)
		}
		if manifests, err = repair(manifests, slices.Concat(plain.manifest, plain.hooks)); err != nil {
			return nil, err
		}
		if manifests, err = edit(ctx, manifests); err != nil {
			return nil, err
		}
		return manifest.EditStream(manifests, harden)
	}
}

func repair(damaged, plain []byte) ([]byte, error) {
	docs, err := parseDamaged(damaged)
	if err != nil {
		return nil, err
	}
	plainDocs, _, err := manifest.Split(plain)
	if err != nil {
		return nil, err
	}
	originals, err := manifest.ParseAll(plainDocs)
	if err != nil {
		return nil, err
	}
	twins := pairObjects(objectsOf(docs), objectsOf(originals))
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
	return manifest.Join(out), nil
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

func objectsOf(docs []*manifest.Parsed) []*manifest.Object {
	var objects []*manifest.Object
	for _, doc := range docs {
		objects = append(objects, doc.Objects...)
	}
	return objects
}

// pairObjects finds each object in the other render. Helm sorts that by kind
// and puts hooks last, and a name may be random or lost.
func pairObjects(objects, others []*manifest.Object) map[*manifest.Object]*manifest.Object {
	type identity struct {
		source, kind, name string
		hook               bool
	}
	twins := map[*manifest.Object]*manifest.Object{}
	taken := map[*manifest.Object]bool{}
	for _, identify := range []func(*manifest.Object) identity{
		func(o *manifest.Object) identity { return identity{o.Source, o.Kind, o.Name(), o.IsHook()} },
		func(o *manifest.Object) identity { return identity{o.Source, o.Kind, o.Name(), false} },
		func(o *manifest.Object) identity { return identity{o.Source, o.Kind, "", o.IsHook()} },
		func(o *manifest.Object) identity { return identity{o.Source, o.Kind, "", false} },
	} {
		free := map[identity][]*manifest.Object{}
		for _, other := range others {
			if id := identify(other); !taken[other] {
				free[id] = append(free[id], other)
			}
		}
		for _, o := range objects {
			if id := identify(o); twins[o] == nil && len(free[id]) > 0 {
				twins[o], taken[free[id][0]], free[id] = free[id][0], true, free[id][1:]
			}
		}
	}
	return twins
}
