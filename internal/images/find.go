package images

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// MayHold reports whether [Find] looks into o at all. It needs only o's kind.
func MayHold(o *manifest.Object) bool {
	switch o.Kind {
	case "CustomResourceDefinition", "Secret":
		return false
	case "ClusterRole", "Role", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		return isCustom(o)
	}
	return true
}

func isCustom(o *manifest.Object) bool {
	return strings.Contains(o.Group(), ".") && !strings.HasSuffix(o.Group(), ".k8s.io")
}

// Find returns the images that o names, in the order in which they are written.
func Find(o *manifest.Object) []Site { return new(Finder).Find(o) }

// Finder is for an object that is searched several times, with edits between.
// It remembers the long texts that hold no image, such as dashboards.
type Finder struct{ barren map[keyedText]bool }

type keyedText struct {
	key  string
	text *yamledit.Node
}

// Find is the function [Find].
func (memory *Finder) Find(o *manifest.Object) []Site {
	if !MayHold(o) {
		return nil
	}
	f := search{Finder: memory, isCustom: isCustom(o), groupAndKind: o.Group() + " " + o.Kind}
	if o.Kind == "ConfigMap" && !f.isCustom {
		f.visitConfigMap(o.Node)
	} else {
		f.visit(o.Node, "", f.isCustom)
	}
	return f.confirmed()
}

// search is one walk over an object.
type search struct {
	*Finder
	isCustom     bool
	groupAndKind string
	steps        []step // to the node being visited
	found        []candidate
}

// candidate is a Site that the rest of the object may yet confirm or rule out.
type candidate struct {
	Site
	verdict verdict
}

func (f *search) add(site Site, v verdict) {
	site.steps = slices.Clone(f.steps)
	f.found = append(f.found, candidate{Site: site, verdict: v})
}

func (f *search) enter(s step) { f.steps = append(f.steps, s) }

func (f *search) leave() { f.steps = f.steps[:len(f.steps)-1] }

// confirmed settles the candidates that depend on what else the object names.
func (f *search) confirmed() []Site {
	hosts := map[string]bool{}
	setsRegistry := false
	for _, c := range f.found {
		if c.verdict == sure {
			hosts[Host(c.FullName())] = true
			setsRegistry = setsRegistry || c.IsFolder
		}
	}
	var sites []Site
	for _, c := range f.found {
		lacksHost := c.verdict == ifHostIsUsed && !hosts[Host(c.FullName())]
		followsSetting := c.verdict == ifNoRegistryIsSet && setsRegistry
		if !lacksHost && !followsSetting {
			sites = append(sites, c.Site)
		}
	}
	return sites
}

func (f *search) visitConfigMap(configMap *yamledit.Node) {
	f.enter(step{key: "data"})
	for _, entry := range yamledit.Entries(yamledit.Get(configMap, "data")) {
		f.enter(step{key: entry.Name})
		f.scan(entry.Value, entry.Name)
		f.leave()
	}
	f.leave()
}

// visit looks for containers in n, the value of key. If scans is set, it also reads all text.
func (f *search) visit(n *yamledit.Node, key string, scans bool) {
	switch yamledit.Resolve(n).Kind {
	case yaml.MappingNode:
		f.visitMap(n, key, scans)
	case yaml.SequenceNode:
		f.visitList(n, key, scans)
	default:
		if scans {
			f.scan(n, key)
		}
	}
}

func (f *search) visitList(list *yamledit.Node, key string, scans bool) {
	itemKey := key
	for i, item := range yamledit.Items(list) {
		f.enter(step{index: i, isItem: true})
		f.visit(item, itemKey, scans)
		f.leave()
		itemKey = key
		if text := yamledit.Resolve(item).Value; isFlag(text) {
			itemKey = text
		}
	}
}

// isFlag reports whether an argument is a flag whose value is the next argument.
func isFlag(argument string) bool {
	return strings.HasPrefix(argument, "-") && !strings.ContainsAny(argument, "= ")
}

func (f *search) visitMap(m *yamledit.Node, key string, scans bool) {
	if scans && yamledit.Text(yamledit.Get(m, "kind")) == "Secret" {
		return
	}
	isContainer := isContainerList(key) || f.isCustom && looksLikeContainer(m, key)
	var taken parts
	if f.isCustom && !isContainerList(key) {
		taken = f.addParts(m, key)
	}
	isImageBlock := mayHint(key) && hintOf(key) == imageHint && !f.steps[len(f.steps)-1].isItem
	for _, entry := range yamledit.Entries(m) {
		if holdsNoImage(entry.Name) || taken.has(entry.Name) {
			continue
		}
		f.enter(step{key: entry.Name})
		switch {
		case isContainer && entry.Name == "image" && yamledit.TypeOf(entry.Value) == yamledit.String:
			f.addField(entry.Value, Site{IsContainer: true, Container: yamledit.Text(yamledit.Get(m, "name"))})
		case key == "image" && entry.Name == "reference" && f.isUnder("volumes"):
			f.addField(entry.Value, Site{})
		case isImageBlock && yamledit.TypeOf(entry.Value) == yamledit.String:
			f.visit(entry.Value, keyWithin(key, entry.Name), scans)
		case entry.Name == "value": // of a variable or a parameter
			f.visit(entry.Value, yamledit.Text(yamledit.Get(m, "name")), scans)
		default:
			f.visit(entry.Value, entry.Name, scans || isContainer && isInput(entry.Name))
		}
		f.leave()
	}
}

func (f *search) isUnder(key string) bool { return slices.Contains(f.steps, step{key: key}) }

// addField adds a value that can only be an image. Its tag may be a template.
func (f *search) addField(value *yamledit.Node, site Site) {
	text := yamledit.Text(value)
	site.Reference = Parse(text)
	if !IsName(site.Name) {
		return
	}
	site.Node = yamledit.Resolve(value)
	site.end = len(text)
	f.add(site, sure)
}

func isContainerList(key string) bool {
	return key == "containers" || key == "initContainers" || key == "ephemeralContainers"
}

// looksLikeContainer knows a container that a custom kind keeps under a key of its own.
func looksLikeContainer(m *yamledit.Node, key string) bool {
	if yamledit.TypeOf(yamledit.Get(m, "image")) != yamledit.String {
		return false
	}
	switch key {
	case "container", "sidecars", "steps", "stepTemplate", "script":
		return true
	}
	if strings.HasSuffix(key, "Container") || strings.HasSuffix(key, "Containers") {
		return true
	}
	return slices.ContainsFunc([]string{"imagePullPolicy", "command", "args", "volumeMounts"}, func(sibling string) bool {
		return yamledit.Get(m, sibling) != nil
	})
}

// isInput reports whether a container's key holds text that its program reads.
func isInput(key string) bool { return key == "command" || key == "args" || key == "env" }

// holdsNoImage lists the keys under which text that looks like an image only describes or selects.
func holdsNoImage(key string) bool {
	switch key {
	case "metadata", "podMetadata", "labels", "annotations", "podLabels", "podAnnotations", "status",
		"selector", "nodeSelector", "matchLabels", "matchExpressions", "affinity", "tolerations", "taints",
		"description", "openAPIV3Schema", "valueFrom":
		return true
	}
	return false
}
