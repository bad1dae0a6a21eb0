package overlay

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// discovery is any of the answers to /api, /apis and /apis/GROUP/VERSION.
type discovery struct {
	metav1.TypeMeta `json:",inline"`
	Versions        []string             `json:"versions,omitempty"`
	Groups          []metav1.APIGroup    `json:"groups,omitempty"`
	GroupVersion    string               `json:"groupVersion,omitempty"`
	Resources       []metav1.APIResource `json:"resources,omitempty"`
}

// extension returns what adds apis to the answer for path, or nil if that stays as it is.
func extension(path string, apis []API) func(*discovery) {
	var add func(*discovery, API)
	switch path {
	case "/api":
		add = (*discovery).addCoreVersion
	case "/apis":
		add = (*discovery).addGroupVersion
	default:
		add = (*discovery).addResource
		apis = slices.DeleteFunc(slices.Clone(apis), func(api API) bool { return api.path() != path })
	}
	if len(apis) == 0 {
		return nil
	}
	return func(d *discovery) {
		for _, api := range apis {
			add(d, api)
		}
	}
}

func (a API) isCore() bool { return !strings.Contains(a.GroupVersion, "/") }

func (a API) path() string {
	if a.isCore() {
		return "/api/" + a.GroupVersion
	}
	return "/apis/" + a.GroupVersion
}

func (d *discovery) addCoreVersion(api API) {
	if api.isCore() && !slices.Contains(d.Versions, api.GroupVersion) {
		d.Versions = append(d.Versions, api.GroupVersion)
	}
}

func (d *discovery) addGroupVersion(api API) {
	if api.isCore() {
		return
	}
	name, version, _ := strings.Cut(api.GroupVersion, "/")
	added := metav1.GroupVersionForDiscovery{GroupVersion: api.GroupVersion, Version: version}
	i := slices.IndexFunc(d.Groups, func(group metav1.APIGroup) bool { return group.Name == name })
	if i < 0 {
		i = len(d.Groups)
		d.Groups = append(d.Groups, metav1.APIGroup{Name: name, PreferredVersion: added})
	}
	if !slices.Contains(d.Groups[i].Versions, added) {
		d.Groups[i].Versions = append(d.Groups[i].Versions, added)
	}
}

// addResource gives a version that names no kind a made-up one, because
// client-go takes a version with no resources for a broken one.
func (d *discovery) addResource(api API) {
	d.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}
	d.GroupVersion = api.GroupVersion
	if api.Kind == "" && len(d.Resources) == 0 {
		api.Kind, api.Plural = "Placeholder", "placeholders"
	}
	isListed := slices.ContainsFunc(d.Resources, func(r metav1.APIResource) bool { return r.Kind == api.Kind })
	if api.Kind != "" && !isListed {
		d.Resources = append(d.Resources, metav1.APIResource{
			Name:       api.Plural,
			Kind:       api.Kind,
			Namespaced: !api.ClusterScoped,
			Verbs:      metav1.Verbs{"get", "list"},
		})
	}
}
