package diff

import (
	"context"

	"github.com/helm-stamp/helm-stamp/diffcompat"
	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// compareStored compares two manifests of a release with what only the cluster
// knows: which kinds have no namespace, and which objects Helm will keep. Both
// matter only to an object that seems removed, so only then is the cluster asked.
// keeps may be nil, and then the manifest says what is kept.
func compareStored(ctx context.Context, c *cluster.Client, before, after []byte, options compare.Options, keeps keepsFunc) (*compare.Result, error) {
	seemsRemoved := false
	options.Keeps = func(removed []diffcompat.Object) ([]bool, error) {
		seemsRemoved = true
		return make([]bool, len(removed)), nil
	}
	result, err := compare.Streams(before, after, options)
	if err != nil || !seemsRemoved {
		return result, err
	}
	options.ClusterScoped, err = clusterScoped(ctx, c, before, after)
	if err != nil {
		return nil, err
	}
	options.Keeps = keeps
	return compare.Streams(before, after, options)
}

// clusterScoped says which of the kinds in streams have no namespace.
func clusterScoped(ctx context.Context, c *cluster.Client, streams ...[]byte) (func(group, kind string) bool, error) {
	isClusterScoped, err := c.Scopes(ctx, streams...)
	return func(group, kind string) bool { return isClusterScoped(group+"/", kind) }, err
}

// keepsFunc says which of the removed objects Helm leaves in the cluster.
type keepsFunc func(removed []diffcompat.Object) ([]bool, error)

// liveKeeps reads the annotation from the live object, as Helm does.
// For one that is gone or cannot be read, the stored one counts.
func liveKeeps(ctx context.Context, c *cluster.Client, namespace string) keepsFunc {
	return func(removed []diffcompat.Object) ([]bool, error) {
		removal := cluster.Deploy{Namespace: namespace, HelmMajor: 3, Baseline: diffcompat.Join(removed)}
		prediction, err := c.Check(ctx, removal)
		if err != nil {
			return nil, err
		}
		liveKept := newRefSet(prediction.Kept, namespace)
		deleted := newRefSet(prediction.Deleted, namespace)
		kept := make([]bool, len(removed))
		for i, o := range removed {
			switch {
			case liveKept.has(o):
				kept[i] = true
			case !deleted.has(o):
				kept[i] = isStoredAsKept(o)
			}
		}
		return kept, nil
	}
}

// refSet finds the objects of a manifest among those that the cluster has named.
type refSet struct {
	// keys have no namespace for a cluster-scoped object.
	keys map[diffcompat.Key]bool
	// namespace is the release's.
	namespace string
}

func newRefSet(refs []cluster.Ref, namespace string) refSet {
	set := refSet{keys: map[diffcompat.Key]bool{}, namespace: namespace}
	for _, ref := range refs {
		set.keys[keyOf(ref, "")] = true
	}
	return set
}

func (s refSet) has(o diffcompat.Object) bool {
	if o.Hook != "" {
		return false
	}
	o.BaseName = "" // the cluster knows only its real name
	namespaced := o.Key(s.namespace)
	clusterScoped := namespaced
	clusterScoped.Namespace = "" // whatever it states
	return s.keys[namespaced] || s.keys[clusterScoped]
}

func keyOf(ref cluster.Ref, namespace string) diffcompat.Key {
	return diffcompat.Object{APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}.Key(namespace)
}

func isStoredAsKept(o diffcompat.Object) bool {
	objects, _ := manifest.Objects(o.Text) // it has just been parsed
	return len(objects) == 1 && objects[0].IsKept()
}
