package cluster

import (
	"strings"
	"sync"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	kjson "sigs.k8s.io/json"
)

// builtIns is filled on first use. Importing client-go's scheme would slow the start of every command.
var builtIns = sync.OnceValue(func() *runtime.Scheme {
	builder := runtime.NewSchemeBuilder(
		admissionregistrationv1.AddToScheme,
		appsv1.AddToScheme,
		autoscalingv1.AddToScheme,
		autoscalingv2.AddToScheme,
		batchv1.AddToScheme,
		certificatesv1.AddToScheme,
		coordinationv1.AddToScheme,
		corev1.AddToScheme,
		discoveryv1.AddToScheme,
		flowcontrolv1.AddToScheme,
		networkingv1.AddToScheme,
		nodev1.AddToScheme,
		policyv1.AddToScheme,
		rbacv1.AddToScheme,
		resourcev1.AddToScheme,
		schedulingv1.AddToScheme,
		storagev1.AddToScheme,
	)
	scheme := runtime.NewScheme()
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
})

// newBuiltIn returns an empty object of one of Kubernetes' own kinds, or nil for any other kind.
func newBuiltIn(ref Ref) runtime.Object {
	empty, err := builtIns().New(ref.gvk())
	if err != nil {
		return nil
	}
	return empty
}

// newPatchModel is newBuiltIn, but lets the stable version stand for an alpha or beta, which merges alike.
func newPatchModel(ref Ref) runtime.Object {
	for _, stage := range []string{"alpha", "beta"} {
		group, version, _ := strings.Cut(ref.APIVersion, "/")
		stable, _, isEarly := strings.Cut(version, stage)
		if isEarly {
			ref.APIVersion = group + "/" + stable
		}
	}
	return newBuiltIn(ref)
}

// asStored returns a built-in object as the server would store it, defaults
// aside: without unknown and empty fields, and with quantities in their
// canonical form. It returns nil for other kinds, and for a malformed object.
func asStored(ref Ref, body fields) fields {
	typed := newBuiltIn(ref)
	if typed == nil || kjson.UnmarshalCaseSensitivePreserveInts(encode(body), typed) != nil {
		return nil
	}
	stored, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	return stored
}

// checkBuiltIn finds what the server could not decode, and the fields that it would drop.
func checkBuiltIn(typed runtime.Object, body fields) (refusals []Refusal, unknownFields []string) {
	problems, err := kjson.UnmarshalStrict(encode(body), typed, kjson.DisallowUnknownFields)
	if err != nil {
		return fatal(malformedRefusals(err.Error())), nil
	}
	for _, problem := range problems {
		unknownFields = append(unknownFields, problem.Error())
	}
	return nil, unknownFields
}

// checkMetadata finds what Helm itself refuses in an object of any kind.
func checkMetadata(o *object) []Refusal {
	head := fields{"metadata": o.body["metadata"]}
	refusals, _ := checkBuiltIn(&metav1.PartialObjectMetadata{}, head)
	switch {
	case len(refusals) > 0:
		return refusals
	case o.Name == "":
		return fatal([]Refusal{{Field: "metadata.name", Reason: "Required value"}})
	case !isPathSegment(o.Name):
		return fatal([]Refusal{{Field: "metadata.name", Reason: "may not be '.' or '..', nor contain '/' or '%'"}})
	case !isPathSegment(o.Namespace):
		return fatal([]Refusal{{Field: "metadata.namespace", Reason: "may not be '.' or '..', nor contain '/' or '%'"}})
	default:
		return nil
	}
}

func fatal(refusals []Refusal) []Refusal {
	for i := range refusals {
		refusals[i].Fatal = true
		refusals[i].Remedy = remedyCorrect
	}
	return refusals
}
