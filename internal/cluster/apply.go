package cluster

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
)

// needsMigration reports whether Helm rewrites the object's managed fields before it applies.
func (p *plan) needsMigration(s *step) bool {
	return p.migrate && !s.isHook() && hasClientSideFields(s.live)
}

func hasClientSideFields(live fields) bool {
	return slices.ContainsFunc(listAt(live, "metadata", "managedFields"), func(entry any) bool {
		isUpdate := textAt(entry, "operation") == string(metav1.ManagedFieldsOperationUpdate)
		return isUpdate && textAt(entry, "manager") == helmManager && textAt(entry, "subresource") == ""
	})
}

// applyLocally does a server-side apply with the server's own library.
// Its errors are the server's too, so that judge can sort them.
func (p *plan) applyLocally(ctx context.Context, s *step, force bool) (fields, error) {
	converter, err := p.schemaFor(ctx, s)
	if err != nil {
		return nil, apierrors.NewServiceUnavailable(err.Error())
	}
	live := wrap(clone(s.live))
	if p.needsMigration(s) {
		if err := csaupgrade.UpgradeManagedFields(live, sets.New(helmManager), helmManager); err != nil {
			return nil, apierrors.NewInternalError(err)
		}
	}
	// Only the server can convert, so each manager's fields are read as of this version.
	entries := live.GetManagedFields()
	for i := range entries {
		entries[i].APIVersion = s.APIVersion
	}
	live.SetManagedFields(entries)

	applied := wrap(clone(s.sent))
	delete(applied.Object, "status")
	gvk := s.gvk()
	manager, err := managedfields.NewDefaultCRDFieldManager(converter, oneVersion{}, oneVersion{}, oneVersion{}, gvk, gvk.GroupVersion(), "", nil)
	if err != nil {
		return nil, apierrors.NewInternalError(err)
	}
	merged, err := manager.Apply(live, applied, helmManager, force)
	if isUnreachable(err) {
		return nil, apierrors.NewInternalError(err)
	}
	if err != nil {
		return nil, err
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(merged)
}

// oneVersion is the scheme of a kind that has one version and no defaults.
type oneVersion struct{ runtime.ObjectConvertor }

func (oneVersion) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}

func (oneVersion) Default(runtime.Object) {}

func (oneVersion) New(gvk schema.GroupVersionKind) (runtime.Object, error) {
	empty := &unstructured.Unstructured{}
	empty.SetGroupVersionKind(gvk)
	return empty, nil
}
