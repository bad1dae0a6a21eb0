package images

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Site is a place where an object names an image.
type Site struct {
	Reference
	// IsContainer is set for a container's own image. Container is its name.
	IsContainer bool
	Container   string
	// IsFolder is set where only a registry is written, to which a program adds image names.
	IsFolder bool
	// TagIsElsewhere is set where a program adds the tag, so that none can be written here.
	TagIsElsewhere bool
	// Node holds the image, and gives its line.
	Node *yamledit.Node

	steps []step
	// start and end are the image's place in the text of Node.
	start, end int
	// parts is set if Node is a map that spreads the image over several keys.
	parts *parts
}

// step leads to a key of a map, or if isItem is set to an item of a list.
type step struct {
	key    string
	index  int
	isItem bool
}

// FullName is the name with its registry.
func (s Site) FullName() string {
	if s.IsFolder {
		return FullFolder(s.Name)
	}
	return FullName(s.Name)
}

const istioPlaceholder = "auto"

// IsPlaceholder reports whether the site only marks where Istio's injector will put its own image.
func (s Site) IsPlaceholder() bool { return s.Reference == Reference{Name: istioPlaceholder} }

// Path leads from the object to the image.
func (s Site) Path() yamledit.Path {
	var path yamledit.Path
	for _, step := range s.steps {
		if step.isItem {
			path = path.Index(step.index)
		} else {
			path = path.Key(step.key)
		}
	}
	if s.parts != nil {
		return path.Key(s.parts.name)
	}
	return path
}

// Rewrite returns root with the Reference of each site written in its place.
// The sites must be in the order that [Find] gave them.
func Rewrite(root *yamledit.Node, sites []Site) *yamledit.Node { return rewrite(root, sites, 0) }

// rewrite edits n, to which the first depth steps of each site lead.
func rewrite(n *yamledit.Node, sites []Site, depth int) *yamledit.Node {
	switch {
	case len(sites) == 0:
		return n
	case yamledit.TypeOf(n) == yamledit.String:
		return rewriteText(n, sites)
	case yamledit.TypeOf(n) == yamledit.List:
		items := slices.Clone(yamledit.Items(n))
		for _, group := range groupByStep(sites, depth) {
			i := group[0].steps[depth].index
			items[i] = yamledit.InPlaceOf(items[i], rewrite(items[i], group, depth+1))
		}
		return yamledit.WithItems(n, items)
	}
	editor := yamledit.EditMap(n)
	if len(sites[0].steps) == depth {
		sites[0].parts.write(editor, sites[0].Reference)
		sites = sites[1:]
	}
	for _, group := range groupByStep(sites, depth) {
		key := group[0].steps[depth].key
		editor.Set(key, rewrite(editor.Get(key), group, depth+1))
	}
	return editor.Node()
}

// groupByStep cuts sites into runs that take the same step at depth.
func groupByStep(sites []Site, depth int) [][]Site {
	var groups [][]Site
	for len(sites) > 0 {
		size := 1
		for size < len(sites) && sites[size].steps[depth] == sites[0].steps[depth] {
			size++
		}
		groups = append(groups, sites[:size])
		sites = sites[size:]
	}
	return groups
}

func rewriteText(n *yamledit.Node, sites []Site) *yamledit.Node {
	text := yamledit.Text(n)
	var out strings.Builder
	done := 0
	for _, site := range sites {
		out.WriteString(text[done:site.start])
		out.WriteString(site.inPlaceOf(text[site.start:site.end]))
		done = site.end
	}
	out.WriteString(text[done:])
	return yamledit.NewString(out.String())
}

// inPlaceOf keeps the spelling of a tag and digest that have not changed. A
// chart's "app:", whose tag is missing, must not become the valid "app:latest".
func (s Site) inPlaceOf(written string) string {
	old := Parse(written)
	if s.Tag == old.Tag && s.Digest == old.Digest {
		return s.Name + written[len(old.Name):]
	}
	return s.String()
}
