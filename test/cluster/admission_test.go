package cluster

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	admissionPath = "/apis/admissionregistration.k8s.io/v1/"
	inNamespace   = "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS} }"
)

// addWebhook has the server send the Secrets of the release's namespace to answer.
func (r *release) addWebhook(resource string, answer func(object []byte) admissionv1.AdmissionResponse) {
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(request.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		response := answer(review.Request.Object.Raw)
		response.UID = review.Request.UID
		review.Response = &response
		if err := json.NewEncoder(w).Encode(review); err != nil {
			r.t.Error(err)
		}
	}))
	r.t.Cleanup(webhook.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	// The certificate stays out of expand, which could find NS in it.
	r.server.Do(r.t, http.MethodPost, admissionPath+resource, fmt.Appendf(nil, r.expand(`{metadata: {name: NS}, webhooks: [{
  name: test.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}, `+inNamespace+`,
  objectSelector: {matchExpressions: [{key: owner, operator: DoesNotExist}]},
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}]}]}`),
		webhook.URL, base64.StdEncoding.EncodeToString(certificate)))
}

func TestWebhookThatRepeatsASecret(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.createNamespace()
		r.addWebhook("validatingwebhookconfigurations", func(object []byte) admissionv1.AdmissionResponse {
			return admissionv1.AdmissionResponse{Result: &metav1.Status{Message: "no: " + string(object)}, Warnings: []string{"hunter2 is weak"}}
		})
		c := chart{manifest: stream(secret("s", "stringData: {password: hunter2}"))}
		eventually(t, "the webhook", func() bool { return len(r.check(r.admin(), c).Refusals) > 0 })
		p := r.check(r.admin(), c)
		said := fmt.Sprint(p.Refusals, p.Warnings)
		if strings.Contains(said, "hunter2") || strings.Contains(said, "aHVudGVy") || !strings.Contains(said, "[redacted] is weak") {
			t.Errorf("got %s", said)
		}
		r.wantRefused(c, "soft Secret/s")
	})
}

func TestInjectedFieldsAreNoChange(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.createNamespace()
		r.addWebhook("mutatingwebhookconfigurations", func([]byte) admissionv1.AdmissionResponse {
			patch := `[{"op": "add", "path": "/data/injected", "value": "YQ=="}]`
			return admissionv1.AdmissionResponse{Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch), Patch: []byte(patch)}
		})
		c := chart{manifest: stream(secret("s", "stringData: {a: b}"))}
		eventually(t, "the webhook", func() bool { return strings.Contains(string(r.live(r.admin(), c).After), "injected") })
		r.mustDeploy(c)
		r.wantEmpty(c)
	})
}

func TestPolicyAndQuota(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.mustDeploy(chart{manifest: stream(configMap("c", ""))})
		r.do(http.MethodPost, "/api/v1/namespaces/NS/resourcequotas", `{metadata: {name: q}, spec: {hard: {services: "0"} } }`)
		r.do(http.MethodPatch, "/api/v1/namespaces/NS/resourcequotas/q/status", `{"status": {"hard": {"services": "0"}, "used": {"services": "0"}}}`)
		r.do(http.MethodPost, admissionPath+"validatingadmissionpolicies", `{metadata: {name: NS}, spec: {validations: [{expression: "!has(object.data)"}],
  matchConstraints: {`+inNamespace+`, resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [UPDATE]}]} } }`)
		r.do(http.MethodPost, admissionPath+"validatingadmissionpolicybindings", `{metadata: {name: NS}, spec: {policyName: NS, validationActions: [Deny]} }`)
		c := chart{manifest: stream(configMap("c", "data: {a: b}"), `{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 80}]} }`)}
		eventually(t, "the policy", func() bool { return len(r.check(r.admin(), c).Refusals) == 2 })
		r.wantRefused(c, "soft ConfigMap/c", "soft Service/s")
	})
}
