package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func parse(t *testing.T, text string) *object {
	t.Helper()
	body, err := decodeYAML([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return newObject(body, "")
}

func TestMethod(t *testing.T) {
	for _, test := range []struct {
		deploy  Deploy
		want    method
		isError bool
	}{
		{deploy: Deploy{HelmMajor: 3, LastApplyMethod: "ssa"}},
		{deploy: Deploy{HelmMajor: 3, Install: true, TakeOwnership: true}, want: method{threeWayCustom: true}},
		{deploy: Deploy{HelmMajor: 4, Install: true}, want: method{serverSide: true, migrate: true}},
		{deploy: Deploy{HelmMajor: 4, ServerSide: "auto"}},
		{deploy: Deploy{HelmMajor: 4, ServerSide: "true"}, want: method{serverSide: true, migrate: true}},
		{deploy: Deploy{HelmMajor: 4, LastApplyMethod: "ssa", BaselineApplyMethod: "ssa"}, want: method{serverSide: true}},
		{deploy: Deploy{HelmMajor: 4, LastApplyMethod: "ssa", BaselineApplyMethod: "csa"}, want: method{serverSide: true, migrate: true}},
		{deploy: Deploy{HelmMajor: 4, LastApplyMethod: "ssa", ServerSide: "false", ForceReplace: true}},
		{deploy: Deploy{HelmMajor: 4, LastApplyMethod: "ssa", ForceReplace: true}, isError: true},
		{deploy: Deploy{HelmMajor: 4, ForceConflicts: true}, isError: true},
		{deploy: Deploy{HelmMajor: 4, ServerSide: "yes"}, isError: true},
	} {
		got, err := test.deploy.method()
		if got != test.want || (err != nil) != test.isError {
			t.Errorf("%+v: got %+v, %v", test.deploy, got, err)
		}
	}
}

// These are the answers that the tests with a real server can't provoke.
func TestJudge(t *testing.T) {
	status := func(code int32, message string) error {
		return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message}}
	}
	for _, test := range []struct {
		err   error
		cause cause
		gap   gap
	}{
		{err: status(http.StatusBadRequest, `admission webhook "a.example.com" does not support dry run`), gap: gapWebhook},
		{err: status(http.StatusBadRequest, `admission webhook "a.example.com" denied the request: cannot unmarshal`), cause: causePolicy},
		{err: status(http.StatusInternalServerError, `failed calling webhook "a.example.com": connection refused`), cause: causeWebhookDown},
		{err: status(http.StatusInternalServerError, "etcdserver: leader changed"), gap: gapUnavailable},
		{err: status(http.StatusTooManyRequests, "slow down"), gap: gapUnavailable},
		{err: status(http.StatusRequestEntityTooLarge, "limit is 3145728"), cause: causeMalformed},
		{err: status(http.StatusForbidden, "unable to create new content in namespace a because it is being terminated"), cause: causeOther},
		{err: apierrors.NewGenericServerResponse(http.StatusForbidden, "PATCH", metav1.SchemeGroupVersion.WithResource("").GroupResource(), "", "<html>", 0, true), gap: gapWrite},
		{err: errors.Join(errNoPatch, errors.New("no merge key")), cause: causeNoPatch},
	} {
		v := judge(test.err)
		if v.cause != test.cause || v.gap != test.gap || (len(v.refusals) == 0) != (test.gap != "") {
			t.Errorf("%v: got %+v", test.err, v)
		}
	}
}

func TestScrub(t *testing.T) {
	secret := &step{object: parse(t, `{apiVersion: v1, kind: Secret, data: {a: c2VzYW1lLW9wZW4=}, stringData: {pin: 12, pem: "first <line>\nsecond line\n"}}`)}
	other := &step{object: parse(t, `{apiVersion: v1, kind: Service}`)}
	scrubber := newScrubber([]*step{secret, other})
	for _, test := range []struct {
		about         *step
		message, want string
	}{
		{about: secret, message: "c2VzYW1lLW9wZW4= is xsesame-openx", want: "[redacted] is x[redacted]x"},
		{about: secret, message: "pin 12 or MTI=, limit 128", want: "pin [redacted] or [redacted], limit 128"},
		{about: secret, message: `"first \u003cline\u003e\nsecond line\n", at second line`, want: `"[redacted]", at [redacted]`},
		{about: other, message: "port 12 is sesame-open", want: "port 12 is [redacted]"},
	} {
		if got := scrubber.scrub(test.about, test.message); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestSettle(t *testing.T) {
	const policy = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p, managedFields: [%s]}, spec: {podSelector: {}, ingress: [{ports: [%s]}]}}`
	const edited = `{manager: kubectl, fieldsV1: {"f:spec": {"f:ingress": {}}}}`
	for _, test := range []struct{ name, stored, live, managers, merged, want string }{
		{name: "a default stays", stored: "{port: 1}", live: "{port: 1, protocol: TCP}", merged: "{port: 1}", want: "{port: 1, protocol: TCP}"},
		{name: "what the chart drops goes", stored: "{port: 1, endPort: 2}", live: "{port: 1, endPort: 2}", merged: "{port: 1}", want: "{port: 1}"},
		{name: "an edit is no default", stored: "{port: 1}", live: "{port: 1, endPort: 2}", managers: edited, merged: "{port: 1}", want: "{port: 1}"},
		{name: "null and unknown fields go", stored: "{port: 1}", live: "{port: 1}", merged: "{port: 1, endPort: null, typo: 1}", want: "{port: 1}"},
		{name: "a newer server's field changes", stored: "{port: 1, new: a}", live: "{port: 1, new: a}", merged: "{port: 1, new: b}", want: "{port: 1, new: b}"},
	} {
		merged := parse(t, fmt.Sprintf(policy, "", test.merged))
		s := &step{object: merged, stored: parse(t, fmt.Sprintf(policy, "", test.stored)), live: parse(t, fmt.Sprintf(policy, test.managers, test.live)).body}
		got := (&plan{}).settle(s, merged.body)["spec"]
		if want := parse(t, fmt.Sprintf(policy, "", test.want)).body["spec"]; !equal(got, want) {
			t.Errorf("%s: got %v, want %v", test.name, got, want)
		}
	}
}
