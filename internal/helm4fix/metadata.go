package helm4fix

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// kyamlAnnotations are the encoder's own bookkeeping. Helm 4 copies or drops them on each pass.
var kyamlAnnotations = []string{
	"config.k8s.io/id",
	"config.kubernetes.io/index",
	"config.kubernetes.io/path",
	"internal.config.kubernetes.io/id",
	"internal.config.kubernetes.io/index",
	"internal.config.kubernetes.io/path",
	"internal.config.kubernetes.io/seqindent",
}

func namesKyamlAnnotation(text []byte) bool {
	return bytes.Contains(text, []byte("config.k")) && containsAny(text, kyamlAnnotations)
}

// withInherited brings back the metadata or annotations that come from a merge
// key. Helm does not see them, and hides them behind a key of its own.
func withInherited(root, plain *node) *node {
	root = uncover(root, plain, "metadata")
	metadata := uncover(yamledit.Get(root, "metadata"), yamledit.Get(plain, "metadata"), "annotations")
	if metadata == nil {
		return root
	}
	return yamledit.With(root, "metadata", metadata)
}

// uncover gives key the value that m inherits, if the plain render does so.
func uncover(m, plain *node, key string) *node {
	if yamledit.TypeOf(m) != yamledit.Map || yamledit.Get(plain, key) == nil || len(ownValues(plain, key)) > 0 {
		return m
	}
	others := &node{Kind: yaml.MappingNode}
	for pair := range slices.Chunk(yamledit.Resolve(m).Content, 2) {
		if pair[0].Value != key {
			others.Content = append(others.Content, pair...)
		}
	}
	if inherited := yamledit.Get(others, key); inherited != nil {
		return yamledit.With(m, key, inherited)
	}
	return m
}

// restoreMetadata brings back what Helm replaced or dropped as it added its annotation.
func (r restorer) restoreMetadata(root, plain *node) *node {
	plainMetadata := yamledit.Get(plain, "metadata")
	switch {
	case isAlias(plain, "metadata"):
		root = yamledit.With(root, "metadata", r.counterpart(plainMetadata))
	case isAlias(plainMetadata, "annotations"):
		root = withAnnotations(root, r.counterpart(annotationsOf(plain)))
	case len(ownValues(plainMetadata, "annotations")) > 1 && len(yamledit.Entries(annotationsOf(plain))) == 0:
		root = withAnnotations(root, yamledit.WithEntries(nil, nil)) // the later, empty key wins
	}
	for _, key := range kyamlAnnotations {
		if value := yamledit.Get(annotationsOf(plain), key); value != nil {
			root = withAnnotations(root, yamledit.With(annotationsOf(root), key, value))
		} else {
			root = withoutAnnotations(root, key)
		}
	}
	return root
}

// isAlias reports whether the map m writes an alias for key.
func isAlias(m *node, key string) bool {
	own := ownValues(m, key)
	return len(own) > 0 && own[len(own)-1].Kind == yaml.AliasNode
}

// counterpart returns the real render's copy of an anchored node, whose random text is the right one.
func (r restorer) counterpart(plain *node) *node {
	if restored := r.anchored[plain]; restored != nil {
		return yamledit.Resolve(restored)
	}
	return plain
}

// ownValues returns the values that the map m itself writes for key.
func ownValues(m *node, key string) []*node {
	if yamledit.TypeOf(m) != yamledit.Map {
		return nil
	}
	var values []*node
	for pair := range slices.Chunk(yamledit.Resolve(m).Content, 2) {
		if pair[0].Value == key {
			values = append(values, pair[1])
		}
	}
	return values
}

// withFilenameOnlyInPlace leaves Helm's annotation among the object's
// annotations, and takes it out of the maps that are an alias of those.
func withFilenameOnlyInPlace(root, filename *node) *node {
	if filename == nil {
		return root
	}
	annotations := annotationsOf(root)
	root = yamledit.Walk(root, func(key string, n *node) *node {
		if key == "annotations" && n == annotations {
			return n
		}
		return yamledit.Without(n, manifest.FilenameAnnotation)
	})
	root = withOwnMetadata(root)
	return withAnnotations(root, yamledit.With(annotationsOf(root), manifest.FilenameAnnotation, filename))
}

// withOwnMetadata writes out the metadata and annotations that are inherited or
// repeated, because kyaml sees no merge key, and only the first of two equal keys.
func withOwnMetadata(root *node) *node {
	root = withKeyOnce(root, "metadata")
	metadata := yamledit.Get(root, "metadata")
	if metadata == nil {
		return root
	}
	return yamledit.With(root, "metadata", withKeyOnce(metadata, "annotations"))
}

func withKeyOnce(m *node, key string) *node {
	value := yamledit.Get(m, key)
	own := ownValues(m, key)
	if value == nil || len(own) == 1 && yamledit.Resolve(own[0]) == value {
		return m
	}
	return yamledit.WithEntries(m, yamledit.Entries(m))
}

func withAnnotations(root, annotations *node) *node {
	return yamledit.WithPath(root, []string{"metadata", "annotations"}, annotations)
}

func withoutAnnotations(root *node, keys ...string) *node {
	o := manifest.Object{Node: root}
	o.DropAnnotations(keys...)
	return o.Node
}
