package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// mergePatch is a strategic merge patch.
type mergePatch struct {
	body *yamledit.Node
	// target is the object that the patch itself names, as a kustomize patch does.
	target *Match
}

// parseDocuments reads the value of key, each of whose documents must be of the type want.
func parseDocuments(key string, text YAML, want yamledit.Type) ([]*yamledit.Node, error) {
	if text == "" {
		return nil, nil
	}
	roots, err := text.documents()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("%s is empty; it must be %s", key, want)
	}
	for _, root := range roots {
		switch got := yamledit.TypeOf(root); {
		case got == want:
		case got == yamledit.String && (key == "patch" || key == "jsonPatch"):
			return nil, fmt.Errorf("%s is a string; it must be %s, and %sFile names a file", key, want, key)
		default:
			return nil, fmt.Errorf("%s is %s; it must be %s", key, got, want)
		}
	}
	return roots, nil
}

func parseMergePatches(text YAML) ([]mergePatch, error) {
	bodies, err := parseDocuments("patch", text, yamledit.Map)
	if err != nil {
		return nil, err
	}
	var patches []mergePatch
	for _, body := range bodies {
		if err := validateDirectives(body); err != nil {
			return nil, fmt.Errorf("patch: %w", err)
		}
		if directive(body) == "replace" {
			return nil, errors.New("patch: `$patch: replace` belongs on a field, not on the whole object")
		}
		patches = append(patches, splitTarget(body))
	}
	return patches, nil
}

// splitTarget takes the fields that identify an object out of a patch that has a kind.
func splitTarget(body *yamledit.Node) mergePatch {
	if yamledit.Get(body, "kind") == nil {
		return mergePatch{body: body}
	}
	named := manifest.Object{Node: body, APIVersion: yamledit.Text(yamledit.Get(body, "apiVersion"))}
	target := &Match{Kind: Globs{yamledit.Text(yamledit.Get(body, "kind"))}}
	if named.APIVersion != "" {
		target.Group = Globs{named.Group()}
	}
	if named.Name() != "" {
		target.Name = Globs{named.Name()}
	}
	if named.Namespace() != "" {
		target.Namespace = Globs{named.Namespace()}
	}
	body = yamledit.WithoutKeys(body, "apiVersion", "kind")
	if metadata := yamledit.Get(body, "metadata"); metadata != nil {
		body = yamledit.With(body, "metadata", yamledit.WithoutKeys(metadata, "name", "namespace"))
	}
	return mergePatch{body: body, target: target}
}

// narrow adds what the patch says of its target to given. As in kustomize, a
// match that picks objects itself makes the patch's name a placeholder.
func (p mergePatch) narrow(given *Match) *Match {
	if p.target == nil || given == nil {
		return cmp.Or(given, p.target)
	}
	narrowed := *given
	if !picksObjects(narrowed) {
		narrowed.Name = p.target.Name
		if narrowed.Namespace == nil {
			narrowed.Namespace = p.target.Namespace
		}
	}
	if !picksKinds(narrowed) {
		narrowed.Kind = p.target.Kind
		if narrowed.Group == nil {
			narrowed.Group = p.target.Group
		}
	}
	return &narrowed
}

func picksKinds(m Match) bool { return m.Kind != nil || slices.ContainsFunc(m.AnyOf, picksKinds) }

func picksObjects(m Match) bool {
	byIdentity := m.Kind != nil || m.Name != nil || m.Source != nil
	byContent := m.Labels != "" || m.Annotations != "" || len(m.Fields) > 0
	return byIdentity || byContent || slices.ContainsFunc(m.AnyOf, picksObjects)
}

func (mergePatch) traits() traits {
	return traits{readsBody: always, stage: patchStage, essential: true}
}

func (p mergePatch) deletesObject() bool { return directive(p.body) == "delete" }

func (p mergePatch) apply(o *object) error {
	if p.deletesObject() {
		o.Node = nil
		return nil
	}
	merged, err := newMerger(o).merge(o.Node, p.body, nil)
	if err != nil {
		return err
	}
	return o.setPatched(merged)
}

// setPatched takes the result of a patch, which may have changed anything.
func (o *object) setPatched(patched *yamledit.Node) error {
	apiVersion := yamledit.Text(yamledit.Get(patched, "apiVersion"))
	kind := yamledit.Text(yamledit.Get(patched, "kind"))
	if apiVersion == "" || kind == "" || manifest.IsList(patched) {
		return o.Errorf(nil, "the patch must leave an object: one with an apiVersion and a kind, and no top-level items")
	}
	for _, holder := range append([]yamledit.Path{nil}, o.podPaths()...) {
		for _, field := range []string{"labels", "annotations"} {
			path := holder.Key("metadata").Key(field)
			var err error
			if patched, err = o.withValidStamps(patched, path); err != nil {
				return o.Errorf(nil, "%s: %v", path, err)
			}
		}
	}
	o.Node = patched
	o.APIVersion = apiVersion
	o.Kind = kind
	o.patched = true
	return nil
}

// withValidStamps treats a map of labels or annotations that a patch has changed as a stamp would.
func (o *object) withValidStamps(patched *yamledit.Node, path yamledit.Path) (*yamledit.Node, error) {
	m := path.Lookup(patched)
	if m == nil || m == path.Lookup(o.Node) {
		return patched, nil
	}
	if err := checkAnnotationSize(annotationSize(m)); err != nil {
		return nil, err
	}
	return path.Set(patched, quoteScalars(m))
}
