package postrender

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/images"
)

// Registries are hosts, or folders in them. A "*" matches any text but a slash.
type Registries []string

// Validate returns an error if the list is empty, or an entry is malformed.
func (r Registries) Validate() error {
	if r != nil && len(r) == 0 {
		return errors.New("an empty list allows no image")
	}
	for _, registry := range r {
		if !images.IsFolder(strings.ReplaceAll(registry, "*", "any")) {
			return fmt.Errorf("invalid registry %q: it must be a host such as registry.example.com, and optionally a folder", registry)
		}
	}
	return nil
}

// allowedRegistries refuses each image that is in none of them.
type allowedRegistries Registries

func compileAllowedRegistries(r Rule) (transform, error) {
	if r.AllowedRegistries == nil {
		return nil, nil
	}
	return allowedRegistries(r.AllowedRegistries), r.AllowedRegistries.Validate()
}

func (allowedRegistries) traits() traits {
	return traits{readsBody: mayHoldImages, stage: guardStage, essential: true}
}

func (allowed allowedRegistries) apply(o *object) error {
	reported := map[images.Reference]bool{}
	for _, site := range o.finder.Find(o.Object) {
		isAllowed := slices.ContainsFunc(allowed, func(registry string) bool { return isInRegistry(site.FullName(), registry) })
		if isAllowed || site.IsPlaceholder() || reported[site.Reference] {
			continue
		}
		reported[site.Reference] = true
		o.refuse(site.Node, fmt.Sprintf("%s at %s is outside the allowed registries", site.Reference, site.Path()))
	}
	return nil
}

// isInRegistry compares part by part, so that a "*" in a host cannot match a folder elsewhere.
func isInRegistry(fullName, pattern string) bool {
	pattern = images.FullFolder(pattern)
	parts := strings.Split(fullName, "/")
	depth := min(strings.Count(pattern, "/")+1, len(parts))
	start := strings.Join(parts[:depth], "/")
	matched, _ := path.Match(pattern, start)
	return matched || start == pattern // the brackets of an IPv6 host are no pattern
}
