package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/images"
)

// Image changes the images that all of its Name, Registry and Container select.
type Image struct {
	// Name selects an image by name, without a tag. nginx is docker.io/library/nginx.
	Name string `json:"name,omitempty"`
	// Registry selects the images of a registry, or of a folder in it.
	Registry string `json:"registry,omitempty"`
	// Container selects the image of each container whose name matches this glob.
	Container string `json:"container,omitempty"`
	// NewName replaces the name, registry included.
	NewName string `json:"newName,omitempty"`
	// NewRegistry replaces Registry, or else the image's own registry. In it, {registry} is the old host.
	NewRegistry string `json:"newRegistry,omitempty"`
	// NewTag sets the tag, and drops an old digest. TAG@DIGEST sets both.
	NewTag string `json:"newTag,omitempty"`
	// Digest sets the digest, and drops an old tag.
	Digest string `json:"digest,omitempty"`
}

// oldHost stands in NewRegistry for the host that an image comes from.
const oldHost = "{registry}"

// Validate returns an error if a field is missing or malformed.
func (i Image) Validate() error {
	switch {
	case i.NewName+i.NewRegistry+i.NewTag+i.Digest == "":
		return errors.New("an image needs newName, newRegistry, newTag or digest")
	case i.Name+i.Registry+i.Container == "" && i.NewName+i.NewTag+i.Digest != "":
		return errors.New("an image needs name, registry or container to say which images change")
	case i.NewName != "" && i.NewRegistry != "":
		return errors.New("newName includes the registry, so it cannot go with newRegistry")
	case i.Digest != "" && strings.Contains(i.NewTag, "@"):
		return errors.New("newTag has a digest, so it cannot go with digest")
	}
	const (
		aName     = "an image name without a tag or digest"
		aRegistry = "a host such as registry.example.com, and optionally a folder"
	)
	return cmp.Or(
		requireSyntax("name", i.Name, images.IsName, aName),
		requireSyntax("newName", i.NewName, images.IsName, aName),
		requireSyntax("registry", i.Registry, images.IsFolder, aRegistry),
		requireSyntax("newRegistry", i.NewRegistry, isNewRegistry, aRegistry+", with "+oldHost+" at most once after or within it"),
		requireSyntax("newTag", i.NewTag, isNewTag, `at most 128 letters, digits, "_", "." or "-", and optionally @ and a digest`),
		requireSyntax("digest", i.Digest, images.IsDigest, "sha256: and 64 hexadecimal digits"),
		Globs{i.Container}.Validate(),
	)
}

func requireSyntax(key, value string, isValid func(string) bool, want string) error {
	if value == "" || isValid(value) {
		return nil
	}
	return fmt.Errorf("invalid %s %q: it must be %s", key, value, want)
}

// isNewRegistry refuses a lone {registry} as the host: nothing would show that an image has moved.
func isNewRegistry(text string) bool {
	return images.IsFolder(strings.Replace(text, oldHost, "host", 1))
}

func isNewTag(text string) bool {
	tag, digest, hasDigest := strings.Cut(text, "@")
	return images.IsTag(tag) && (!hasDigest || images.IsDigest(digest))
}

// imageChanges are checked, have their Name and Registry in full, and their digest in Digest.
type imageChanges []Image

func compileImages(r Rule) (transform, error) {
	if len(r.Images) == 0 {
		return nil, nil
	}
	var renames, moves imageChanges
	for _, change := range r.Images {
		if err := change.Validate(); err != nil {
			return nil, err
		}
		if change.Name != "" {
			change.Name = images.FullName(change.Name)
		}
		change.Registry = images.FullFolder(change.Registry)
		if tag, digest, hasDigest := strings.Cut(change.NewTag, "@"); hasDigest {
			change.NewTag = tag
			change.Digest = digest
		}
		if change.NewRegistry == "" {
			renames = append(renames, change)
		} else {
			moves = append(moves, change)
		}
	}
	// A move comes last, so that a new name does not escape the mirror.
	return slices.Concat(renames, moves), nil
}

func (imageChanges) traits() traits {
	return traits{readsBody: mayHoldImages, essential: true}
}

func mayHoldImages(o *object) bool { return images.MayHold(o.Object) }

func (changes imageChanges) apply(o *object) error {
	var changed []images.Site
	for _, site := range o.finder.Find(o.Object) {
		if after := changes.applyToSite(o, site); after.Reference != site.Reference {
			changed = append(changed, after)
		}
	}
	o.Node = images.Rewrite(o.Node, changed)
	return nil
}

// renamedImage is an image of an object, by the name that a rule gave it.
type renamedImage struct{ container, fullName string }

func (changes imageChanges) applyToSite(o *object, site images.Site) images.Site {
	// The chart's own name still counts after an earlier rule or entry has moved the image.
	names := slices.Clone(o.formerNames[renamedImage{container: site.Container, fullName: site.FullName()}])
	names = append(names, site.FullName())
	for _, change := range changes {
		selected := slices.ContainsFunc(names, func(name string) bool { return change.selects(site, name) })
		if !selected {
			continue
		}
		site.Name = cmp.Or(change.NewName, site.Name)
		change.retag(o, &site)
		if change.NewRegistry != "" {
			site.Name = changes.moved(site, change)
		}
		if !slices.Contains(names, site.FullName()) {
			names = append(names, site.FullName())
		}
	}
	if len(names) > 1 {
		if o.formerNames == nil {
			o.formerNames = map[renamedImage][]string{}
		}
		o.formerNames[renamedImage{container: site.Container, fullName: site.FullName()}] = names
	}
	return site
}

func (i Image) selects(site images.Site, fullName string) bool {
	switch {
	case site.IsFolder && (i.NewRegistry == "" || i.Name != ""):
		return false
	case site.IsPlaceholder() && !i.replacesPlaceholder():
		return false
	case i.Container != "" && (!site.IsContainer || !Globs{i.Container}.Matches(site.Container)):
		return false
	case i.Name != "" && i.Name != fullName:
		return false
	}
	return i.Registry == "" || isWithin(fullName, i.Registry) && (site.IsFolder || fullName != i.Registry)
}

// replacesPlaceholder is true of a change that gives one named image or container a new name.
func (i Image) replacesPlaceholder() bool {
	namesContainer := i.Container != "" && !strings.ContainsAny(i.Container, "*?[")
	return i.NewName != "" && (i.Name != "" || namesContainer)
}

func isWithin(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func (i Image) retag(o *object, site *images.Site) {
	switch {
	case i.NewTag == "" && i.Digest == "" || site.IsFolder:
	case site.TagIsElsewhere:
		o.warn(site.Node, fmt.Sprintf("%s keeps its tag, which is not written at %s; set it with a patch or the chart's values", site.Name, site.Path()))
	default:
		site.Tag = i.NewTag
		site.Digest = i.Digest
	}
}

// moved returns the name that site has after move.
func (changes imageChanges) moved(site images.Site, move Image) string {
	name := site.FullName()
	from := cmp.Or(move.Registry, images.Host(name))
	if !isWithin(name, from) || changes.hasArrived(name, from, move) {
		return site.Name
	}
	// A port's colon cannot stand in a path.
	host := strings.NewReplacer(":", "-", "[", "", "]", "").Replace(images.Host(name))
	return strings.Replace(move.NewRegistry, oldHost, host, 1) + name[len(from):]
}

// hasArrived reports whether an image is in its new place already, and so must not move again.
func (changes imageChanges) hasArrived(name, from string, move Image) bool {
	if !strings.Contains(move.NewRegistry, oldHost) {
		return isWithin(name, images.FullFolder(move.NewRegistry)) && len(move.NewRegistry) >= len(from)
	}
	if move.Registry != "" {
		return isInRegistry(name, move.destination())
	}
	// "Every registry" means every one but those that the rule moves images to.
	return slices.ContainsFunc(changes, func(other Image) bool {
		return other.NewRegistry != "" && isInRegistry(name, other.destination())
	})
}

// destination is the pattern of the folder that holds all the images that i moves.
func (i Image) destination() string {
	before, _, hasOldHost := strings.Cut(i.NewRegistry, oldHost)
	switch {
	case !hasOldHost:
		return i.NewRegistry
	case strings.Contains(before, "/"):
		return before[:strings.LastIndexByte(before, '/')]
	}
	return strings.Replace(images.Host(i.NewRegistry), oldHost, "*", 1)
}
