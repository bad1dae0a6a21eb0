// Package overlay shows Helm a cluster that has more APIs than it really has,
// so that a chart renders as it will once its CRDs exist.
//
// It is a server on loopback that passes reads on to the cluster, adds to what
// discovery says, and refuses every write.
package overlay

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// API is a kind in a version of a group. Kind may be empty.
type API struct {
	GroupVersion, Kind string
	// Plural is the kind's name in a URL.
	Plural        string
	ClusterScoped bool
}

// Defined returns the APIs that the CRDs in a stream serve.
func Defined(crds []byte) ([]API, error) {
	objects, err := manifest.Objects(crds)
	var apis []API
	for _, o := range objects {
		if o.Kind != "CustomResourceDefinition" {
			continue
		}
		spec := yamledit.Get(o.Node, "spec")
		text := func(keys ...string) string { return yamledit.Text(yamledit.Get(spec, keys...)) }
		for _, version := range yamledit.Items(yamledit.Get(spec, "versions")) {
			if string(yamledit.JSON(yamledit.Get(version, "served"))) != "true" {
				continue
			}
			apis = append(apis, API{
				GroupVersion:  text("group") + "/" + yamledit.Text(yamledit.Get(version, "name")),
				Kind:          text("names", "kind"),
				Plural:        text("names", "plural"),
				ClusterScoped: text("scope") == "Cluster",
			})
		}
	}
	return apis, err
}

// Named reads the values of Helm's --api-versions, such as apps/v1 or apps/v1/Deployment.
func Named(lists []string) []API {
	var apis []API
	for name := range strings.FieldsFuncSeq(strings.Join(lists, ","), func(r rune) bool { return r == ',' || r == ' ' }) {
		api := API{GroupVersion: name}
		slash := strings.LastIndexByte(name, '/')
		last := name[slash+1:]
		if slash > 0 && strings.IndexFunc(last, unicode.IsUpper) == 0 {
			api = API{GroupVersion: name[:slash], Kind: last, Plural: strings.ToLower(last) + "s"}
		}
		apis = append(apis, api)
	}
	return apis
}

// Unserved returns those of apis that the cluster lacks.
func Unserved(ctx context.Context, cluster Cluster, apis []API) ([]API, error) {
	var unserved []API
	for _, api := range apis {
		served, err := cluster.Serves(ctx, api.GroupVersion, api.Kind)
		if err != nil {
			return nil, err
		}
		if !served && !slices.Contains(unserved, api) {
			unserved = append(unserved, api)
		}
	}
	return unserved, nil
}
