package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Serves reports whether the cluster serves a kind now.
func (c *Client) Serves(ctx context.Context, apiVersion, kind string) (bool, error) {
	resource, err := c.resourceOf(ctx, Ref{APIVersion: apiVersion, Kind: kind})
	return resource != nil, err
}

// resourcesOf lists what one version of one group serves. Asking only for the
// groups that a chart uses takes one round trip, however many CRDs there are.
func (c *Client) resourcesOf(ctx context.Context, apiVersion string) ([]metav1.APIResource, error) {
	return c.resources.get(apiVersion, func() ([]metav1.APIResource, error) {
		if !isAPIVersion(apiVersion) {
			return nil, nil
		}
		body, err := c.get(ctx, groupPath(apiVersion))
		if apierrors.IsNotFound(err) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		var list metav1.APIResourceList
		if err := json.Unmarshal(body, &list); err != nil {
			return nil, fmt.Errorf("reading the cluster's list of %s kinds: %w", apiVersion, err)
		}
		return list.APIResources, nil
	})
}

func isAPIVersion(apiVersion string) bool {
	parsed, err := schema.ParseGroupVersion(apiVersion)
	return err == nil && parsed.Version != "" && !strings.Contains(apiVersion, "..")
}

// resourceOf returns nil if the cluster doesn't serve the kind.
func (c *Client) resourceOf(ctx context.Context, ref Ref) (*metav1.APIResource, error) {
	resources, err := c.resourcesOf(ctx, ref.APIVersion)
	for i, resource := range resources {
		isSubresource := strings.Contains(resource.Name, "/")
		if resource.Kind == ref.Kind && !isSubresource {
			return &resources[i], nil
		}
	}
	return nil, err
}

// discover looks up the groups of all objects at once.
func (c *Client) discover(ctx context.Context, objects []*object) error {
	apiVersions := sets.New[string]()
	for _, o := range objects {
		apiVersions.Insert(o.APIVersion)
	}
	return inParallel(apiVersions.UnsortedList(), func(apiVersion string) error {
		_, err := c.resourcesOf(ctx, apiVersion)
		if isUnreachable(err) {
			return err
		}
		return nil
	})
}

// locate gives each object its plural, and the namespace that Helm would put it in.
// The CRDs among the objects give the scope of kinds that are not served yet.
func (c *Client) locate(ctx context.Context, namespace string, objects []*object) error {
	if err := c.discover(ctx, objects); err != nil {
		return err
	}
	defined := definitions(objects)
	for _, o := range objects {
		resource, err := c.resourceOf(ctx, o.Ref)
		o.lookupErr = err
		namespaced := !isClusterScoped(defined[o.gvk().GroupKind()])
		if resource != nil {
			o.plural = resource.Name
			namespaced = resource.Namespaced
		}
		if !namespaced {
			o.Namespace = ""
		} else if o.Namespace == "" {
			o.Namespace = namespace
		}
	}
	return nil
}

// Scopes returns a test for the kinds in streams that have no namespace.
func (c *Client) Scopes(ctx context.Context, streams ...[]byte) (func(apiVersion, kind string) bool, error) {
	objects, err := c.locateStreams(ctx, streams, c.headOnly)
	if err == nil && slices.ContainsFunc(objects, (*object).isUnserved) {
		objects, err = c.locateStreams(ctx, streams, c.wholeBody)
	}
	if err != nil {
		return nil, err
	}
	clusterScoped := map[schema.GroupKind]bool{}
	for _, o := range objects {
		if o.Namespace == "" {
			clusterScoped[o.gvk().GroupKind()] = true
		}
	}
	return func(apiVersion, kind string) bool {
		return clusterScoped[schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()]
	}, nil
}

func (c *Client) locateStreams(ctx context.Context, streams [][]byte, read reader) ([]*object, error) {
	var all []*object
	for _, stream := range streams {
		objects, err := readStream(stream, read)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, c.locate(ctx, metav1.NamespaceDefault, all)
}

const crdKind = "CustomResourceDefinition.apiextensions.k8s.io"

// definitions returns the CRDs among objects, by the kind that each defines.
func definitions(objects []*object) map[schema.GroupKind]*object {
	defined := map[schema.GroupKind]*object{}
	for _, o := range objects {
		if o.is(crdKind) {
			defined[definedKind(o.body)] = o
		}
	}
	return defined
}

func definedKind(crd fields) schema.GroupKind {
	return schema.GroupKind{Group: textAt(crd, "spec", "group"), Kind: textAt(crd, "spec", "names", "kind")}
}

func isClusterScoped(crd *object) bool {
	return crd != nil && textAt(crd.body, "spec", "scope") == "Cluster"
}

// servedVersions returns the apiVersions that a CRD serves.
func servedVersions(crd fields) []string {
	var served []string
	for _, version := range listAt(crd, "spec", "versions") {
		if valueAt(version, "served") == true {
			served = append(served, textAt(crd, "spec", "group")+"/"+textAt(version, "name"))
		}
	}
	return served
}

func serves(crd *object, apiVersion string) bool {
	return crd != nil && slices.Contains(servedVersions(crd.body), apiVersion)
}
