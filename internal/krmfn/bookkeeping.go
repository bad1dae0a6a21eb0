package krmfn

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

const (
	internalPrefix        = "internal.config.kubernetes.io/"
	localConfigAnnotation = "config.kubernetes.io/local-config"
)

// isBookkeeping reports whether kustomize or kpt adds the annotation to follow an object.
func isBookkeeping(key string) bool {
	switch key {
	case "config.kubernetes.io/index", "config.kubernetes.io/path", "config.k8s.io/id",
		"config.kubernetes.io/origin", "alpha.config.kubernetes.io/transformations":
		return true
	}
	return strings.HasPrefix(key, internalPrefix) ||
		strings.HasPrefix(key, "kustomize.config.k8s.io/") ||
		strings.HasPrefix(key, "internal.kpt.dev/")
}

func annotationsOf(item *yamledit.Node) *yamledit.Node {
	return yamledit.Get(item, "metadata", "annotations")
}

// isLocalConfig reports whether item is for the tools alone, as a Kptfile is.
func isLocalConfig(item *yamledit.Node) bool {
	value := yamledit.Get(annotationsOf(item), localConfigAnnotation)
	return value != nil && yamledit.Text(value) != "false"
}

func bookkeepingOf(item *yamledit.Node) []yamledit.Entry {
	entries := yamledit.Entries(annotationsOf(item))
	return slices.DeleteFunc(entries, func(e yamledit.Entry) bool { return !isBookkeeping(e.Name) })
}

func withoutBookkeeping(item *yamledit.Node) *yamledit.Node {
	var keys []string
	for _, e := range bookkeepingOf(item) {
		if !isNeededByChecksums(item, e.Name) {
			keys = append(keys, e.Name)
		}
	}
	o := manifest.Object{Node: item}
	o.DropAnnotations(keys...)
	return o.Node
}

// isNeededByChecksums is true of a config's former names, which pods use until all transformers have run.
func isNeededByChecksums(item *yamledit.Node, key string) bool {
	kind := yamledit.Text(yamledit.Get(item, "kind"))
	return key == manifest.FormerNamesAnnotation && (kind == "ConfigMap" || kind == "Secret")
}

func withBookkeeping(item *yamledit.Node, bookkeeping []yamledit.Entry) *yamledit.Node {
	if len(bookkeeping) == 0 {
		return item
	}
	annotations := yamledit.EditMap(annotationsOf(item))
	for _, e := range bookkeeping {
		annotations.Set(e.Name, e.Value)
	}
	return yamledit.WithPath(item, []string{"metadata", "annotations"}, annotations.Node())
}
