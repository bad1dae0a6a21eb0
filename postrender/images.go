package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Image changes the images that all of its Name, Registry and Container select.
type Image struct {
	// Name selects an image by name, without a tag. nginx is docker.io/library/nginx.
	Name string `json:"name,omitempty"`
	// Registry selects the images of a registry, or of a folder in it.
	Registry string `json:"registry,omitempty"`
	// Container selects the container of this name.
	Container string `json:"container,omitempty"`
	// NewName replaces the name, registry included.
	NewName string `json:"newName,omitempty"`
	// NewRegistry replaces Registry, or else the image's own registry.
	NewRegistry string `json:"newRegistry,omitempty"`
	// NewTag sets the tag, and drops an old digest.
	NewTag string `json:"newTag,omitempty"`
	// Digest sets the digest, and drops an old tag.
	Digest string `json:"digest,omitempty"`
}

// Validate returns an error if a field is missing or malformed.
func (i Image) Validate() error {
	switch {
	case i.NewName+i.NewRegistry+i.NewTag+i.Digest == "":
		return errors.New("an image needs newName, newRegistry, newTag or digest")
	case i.Name+i.Registry+i.Container == "" && i.NewName+i.NewTag+i.Digest != "":
		return errors.New("an image needs name, registry or container to say which images change")
	case i.NewName != "" && i.NewRegistry != "":
		return errors.New("newName includes the registry, so it cannot go with newRegistry")
	}
	const aName, aRegistry = "an image name without a tag or digest", "a host such as registry.example.com, and optionally a folder"
	for _, f := range []struct {
		key, value, want string
		pattern          func() *regexp.Regexp
	}{
		{"name", i.Name, aName, namePattern},
		{"newName", i.NewName, aName, namePattern},
		{"registry", i.Registry, aRegistry, registryPattern},
		{"newRegistry", i.NewRegistry, aRegistry, registryPattern},
		{"newTag", i.NewTag, `at most 128 letters, digits, "_", "." or "-"`, tagPattern},
		{"digest", i.Digest, "sha256: and 64 hexadecimal digits", digestPattern},
	} {
		host, _, _ := strings.Cut(f.value, "/")
		if f.value != "" && (!f.pattern().MatchString(f.value) || f.want == aRegistry && !isHost(host)) {
			return fmt.Errorf("invalid %s %q: it must be %s", f.key, f.value, f.want)
		}
	}
	return nil
}

// images are checked, and have their Name and Registry spelled in full.
type images []Image

func compileImages(list []Image) (images, error) {
	var out images
	for _, i := range list {
		if err := i.Validate(); err != nil {
			return nil, err
		}
		if i.Name != "" {
			i.Name = fullName(i.Name)
		}
		host, _, _ := strings.Cut(i.Registry, "/")
		i.Registry = canonicalHost(host) + i.Registry[len(host):]
		out = append(out, i)
	}
	// A move comes last, so that a new name does not escape the mirror.
	slices.SortStableFunc(out, func(a, b Image) int { return min(len(a.NewRegistry), 1) - min(len(b.NewRegistry), 1) })
	return out, nil
}

// apply finds containers by the name of their list, so that any kind is reached.
func (list images) apply(o *object) error {
	if o.Kind == crdKind {
		return nil
	}
	o.Node = yamledit.Walk(o.Node, func(key string, n *yamledit.Node) *yamledit.Node {
		switch key {
		case "containers", "initContainers", "ephemeralContainers":
			n, _ = yamledit.MapItems(n, func(_ int, container *yamledit.Node) (*yamledit.Node, error) {
				return list.edit(o, container, yamledit.Text(yamledit.Get(container, "name")), "image"), nil
			})
		case "volumes":
			n, _ = yamledit.MapItems(n, func(_ int, volume *yamledit.Node) (*yamledit.Node, error) {
				return list.edit(o, volume, "", "image", "reference"), nil
			})
		}
		return n
	})
	return nil
}

func (list images) edit(o *object, n *yamledit.Node, container string, field ...string) *yamledit.Node {
	written := yamledit.Text(yamledit.Get(n, field...))
	original := parseReference(written)
	ref := original
	// The chart's own name still counts after an earlier rule or entry has moved the image.
	names := append(slices.Clip(o.formerNames[container+" "+original.name]), original.name)
	for _, i := range list {
		if i.selects(ref.name, container) || slices.ContainsFunc(names, func(name string) bool { return i.selects(name, container) }) {
			ref = i.applyTo(ref)
		}
	}
	if ref == original {
		return n
	}
	if ref.name != original.name {
		if o.formerNames == nil {
			o.formerNames = map[string][]string{}
		}
		o.formerNames[container+" "+ref.name] = names
	}
	return yamledit.WithPath(n, field, yamledit.NewString(ref.String()))
}

func (i Image) selects(written, container string) bool {
	name := fullName(written)
	return (i.Container == "" || i.Container == container) && (i.Name == "" || i.Name == name) &&
		(i.Registry == "" || strings.HasPrefix(name, i.Registry+"/")) && namePattern().MatchString(written)
}

func (i Image) applyTo(ref reference) reference {
	ref.name = cmp.Or(i.NewName, ref.name)
	if i.NewTag != "" || i.Digest != "" {
		ref.tag, ref.digest = i.NewTag, i.Digest
	}
	if i.NewRegistry == "" {
		return ref
	}
	registry, _ := splitName(ref.name)
	from := cmp.Or(i.Registry, registry)
	// An image that is in the new place already must not move again.
	moved := strings.HasPrefix(fullName(ref.name), i.NewRegistry+"/") && len(i.NewRegistry) >= len(from)
	if repository, ok := strings.CutPrefix(fullName(ref.name), from+"/"); ok && !moved {
		ref.name = i.NewRegistry + "/" + repository
	}
	return ref
}
