package cluster

import (
	"encoding/json"
	"net/http"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// The requests below are those that Helm sends, as dry runs.

func dryRun(method, path, contentType string, body []byte, isStrict bool) request {
	query := map[string]string{"dryRun": metav1.DryRunAll, "fieldManager": helmManager}
	if isStrict {
		query["fieldValidation"] = metav1.FieldValidationStrict
	}
	return request{method: method, path: path, query: query, contentType: contentType, body: body}
}

func createRequest(o *object, sent fields, isStrict bool) request {
	body := clone(sent)
	wrap(body).SetResourceVersion("")
	wrap(body).SetNamespace(o.Namespace)
	return dryRun(http.MethodPost, o.collectionPath(), runtime.ContentTypeJSON, encode(body), isStrict)
}

func replaceRequest(s *step, isStrict bool) request {
	body := clone(s.sent)
	if wrap(body).GetResourceVersion() == "" {
		wrap(body).SetResourceVersion(wrap(s.live).GetResourceVersion())
	}
	return dryRun(http.MethodPut, s.path(), runtime.ContentTypeJSON, encode(body), isStrict)
}

func applyRequest(s *step, force bool) request {
	apply := dryRun(http.MethodPatch, s.path(), string(types.ApplyYAMLPatchType), encode(s.sent), true)
	apply.query["force"] = strconv.FormatBool(force)
	return apply
}

// patch is a client-side patch.
type patch struct {
	kind types.PatchType
	body []byte
	// meta is set for a strategic merge patch.
	meta strategicpatch.LookupPatchMeta
}

func (p patch) isEmpty() bool { return string(p.body) == "{}" }

func (p patch) request(s *step, isStrict bool) request {
	return dryRun(http.MethodPatch, s.path(), string(p.kind), p.body, isStrict)
}

func (p patch) applyTo(live fields) (fields, error) {
	var merged json.RawMessage
	var err error
	if p.meta != nil {
		merged, err = strategicpatch.StrategicMergePatchUsingLookupPatchMeta(encode(live), p.body, p.meta)
	} else {
		merged, err = jsonpatch.MergePatch(encode(live), p.body)
	}
	if err != nil {
		return nil, err
	}
	return decode(merged)
}

func mergePatch(from, to fields) (patch, error) {
	body, err := jsonpatch.CreateMergePatch(encode(from), encode(to))
	return patch{kind: types.MergePatchType, body: body}, err
}

// clientSidePatch returns the patch that Helm sends for an existing object, when it does not apply server-side.
func (p *plan) clientSidePatch(s *step) (patch, error) {
	// Helm takes an object that is new to the release as its own earlier version.
	original := s.sent
	if s.stored != nil {
		original = s.stored.placed()
	}
	builtIn := newPatchModel(s.Ref)
	switch {
	case builtIn != nil:
		meta, err := strategicpatch.NewPatchMetaFromStruct(builtIn)
		if err != nil {
			return patch{}, err
		}
		body, err := strategicpatch.CreateThreeWayMergePatch(encode(original), encode(s.sent), encode(s.live), meta, true)
		return patch{kind: types.StrategicMergePatchType, body: body, meta: meta}, err
	case p.threeWayCustom || s.is(crdKind):
		// Helm's strategic patch of a CRD comes to the same, because no list of its spec is merged.
		body, err := jsonmergepatch.CreateThreeWayJSONMergePatch(encode(original), encode(s.sent), encode(s.live))
		return patch{kind: types.MergePatchType, body: body}, err
	default:
		return mergePatch(original, s.sent)
	}
}
