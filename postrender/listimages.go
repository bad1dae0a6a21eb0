package postrender

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/images"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// ImageUse is an image and one place that names it.
type ImageUse struct {
	// Image is spelled as the manifest spells it.
	Image     string `json:"image"`
	Template  string `json:"template,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Container is set if this is a container's own image.
	Container string `json:"container,omitempty"`
	// Path leads to the field that holds the image.
	Path string `json:"path"`
}

// ListImages returns the images that Rule.Images would reach in manifests,
// sorted by image and then in the order of the stream. The list is never nil.
func ListImages(manifests []byte) ([]ImageUse, error) {
	docs, _, err := manifest.Split(manifests)
	if err != nil {
		return nil, err
	}
	byDocument := make([][]ImageUse, len(docs))
	err = manifest.Each(docs, func(i int) error {
		parsed, _, err := parse(docs[i], images.MayHold)
		if err != nil {
			return err
		}
		for _, o := range parsed.Objects {
			byDocument[i] = append(byDocument[i], imageUses(o)...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	uses := append([]ImageUse{}, slices.Concat(byDocument...)...)
	slices.SortStableFunc(uses, func(a, b ImageUse) int { return strings.Compare(a.Image, b.Image) })
	return uses, nil
}

func imageUses(o *manifest.Object) []ImageUse {
	var uses []ImageUse
	for _, site := range images.Find(o) {
		if site.IsFolder || site.IsPlaceholder() { // nothing could pull these
			continue
		}
		uses = append(uses, ImageUse{
			Image:     site.String(),
			Template:  o.Source,
			Kind:      o.Kind,
			Namespace: o.Namespace(),
			Name:      o.Name(),
			Container: site.Container,
			Path:      site.Path().String(),
		})
	}
	return uses
}

// ImageNames returns the images of uses, sorted and each once.
func ImageNames(uses []ImageUse) []string {
	names := make([]string, len(uses))
	for i, use := range uses {
		names[i] = use.Image
	}
	slices.Sort(names)
	return slices.Compact(names)
}
