package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// mergePatch is a strategic merge patch.
type mergePatch struct {
	body *yamledit.Node
	// target is the object that the patch itself names, as a kustomize patch does.
	target *Match
}

const directiveKey = "$patch"

func directive(n *yamledit.Node) string { return yamledit.Text(yamledit.Get(n, directiveKey)) }

func parsePatch(key string, text YAML, want yamledit.Type) (*yamledit.Node, error) {
	doc, err := yamledit.Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	switch t := yamledit.TypeOf(doc.Root); t {
	case want:
		return doc.Root, nil
	case yamledit.String:
		return nil, fmt.Errorf("%s is a string; it must be %s, and %sFile names a file", key, want, key)
	default:
		return nil, fmt.Errorf("%s is %s; it must be %s", key, t, want)
	}
}

func parseMergePatch(text YAML) (mergePatch, error) {
	if text == "" {
		return mergePatch{}, nil
	}
	body, err := parsePatch("patch", text, yamledit.Map)
	if err != nil {
		return mergePatch{}, err
	}
	yamledit.Walk(body, func(key string, n *yamledit.Node) *yamledit.Node {
		if key == directiveKey && !slices.Contains([]string{"delete", "replace", "merge"}, yamledit.Text(n)) {
			err = errors.New("patch: $patch must be delete, replace or merge")
		}
		if name, _, _ := strings.Cut(key, "/"); name == "$retainKeys" || name == "$setElementOrder" || name == "$deleteFromPrimitiveList" {
			err = fmt.Errorf("patch: %s is not supported; use `$patch: replace` or a jsonPatch", name)
		}
		return n
	})
	if directive(body) == "replace" {
		err = errors.New("patch: `$patch: replace` belongs on a field, not on the whole object")
	}
	return splitTarget(body), err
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
	body = yamledit.Without(yamledit.Without(body, "apiVersion"), "kind")
	if metadata := yamledit.Get(body, "metadata"); metadata != nil {
		body = yamledit.With(body, "metadata", yamledit.Without(yamledit.Without(metadata, "name"), "namespace"))
	}
	return mergePatch{body, target}
}

// narrow adds what the patch says of its target to match. As in kustomize, a
// match that picks objects itself makes the patch's name a placeholder.
func (p mergePatch) narrow(match *Match) *Match {
	if p.target == nil || match == nil {
		return cmp.Or(match, p.target)
	}
	m := *match
	if len(m.Kind)+len(m.Name)+len(m.Source)+len(m.Labels)+len(m.Annotations)+len(m.Fields) == 0 {
		if m.Name = p.target.Name; m.Namespace == nil {
			m.Namespace = p.target.Namespace
		}
	}
	if m.Kind == nil {
		if m.Kind = p.target.Kind; m.Group == nil {
			m.Group = p.target.Group
		}
	}
	return &m
}

func (p mergePatch) apply(o *object) error {
	if directive(p.body) == "delete" {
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
func (o *object) setPatched(n *yamledit.Node) error {
	apiVersion, kind := yamledit.Text(yamledit.Get(n, "apiVersion")), yamledit.Text(yamledit.Get(n, "kind"))
	if apiVersion == "" || kind == "" || manifest.IsList(n) {
		return o.Errorf(nil, "the patch must leave an object: one with an apiVersion and a kind, and no top-level items")
	}
	if filename := o.Annotation(manifest.FilenameAnnotation); filename != "" {
		n = manifest.WithFilename(n, filename)
	}
	for _, holder := range append([]yamledit.Path{nil}, o.podPaths()...) {
		for _, field := range []string{"labels", "annotations"} {
			path := holder.Key("metadata").Key(field)
			m := path.Lookup(n)
			if m == nil || m == path.Lookup(o.Node) {
				continue
			}
			err := checkAnnotationSize(annotationSize(m))
			if err == nil {
				n, err = path.Set(n, quoteScalars(m))
			}
			if err != nil {
				return o.Errorf(nil, "%s: %v", path, err)
			}
		}
	}
	o.Node, o.APIVersion, o.Kind, o.patched = n, apiVersion, kind, true
	return nil
}
