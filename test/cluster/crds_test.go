package cluster

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
)

const widgetCRDPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.NS.example.com"

func (r *release) wantCRDPlan(crds string, missing, differing int) {
	r.t.Helper()
	for client, upgrades := range map[*cluster.Client]bool{r.admin(): true, r.reader(): false} {
		deploy := r.describe(chart{crds: crds})
		deploy.UpgradeCRDs = upgrades
		plan, err := client.PlanCRDs(r.t.Context(), deploy)
		must(r.t, err)
		isSame := string(plan.Before) == string(plan.After)
		if len(plan.Missing) != missing || len(plan.Differing) != differing || len(plan.Refusals) > 0 || isSame != (missing+differing == 0) {
			r.t.Errorf("missing %v, differing %v, refusals %v\n%s%s", plan.Missing, plan.Differing, plan.Refusals, plan.Before, plan.After)
		}
	}
}

func (r *release) applyCRDs(client *cluster.Client, crds string) error {
	_, err := client.ApplyCRDs(r.t.Context(), r.describe(chart{crds: crds}))
	return err
}

func TestCRDsAreUpgradedAndSettle(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		first := strings.Replace(widgetCRD("size: {type: integer}, color: {type: string}"), "plural:", "shortNames: [wNS], plural:", 1)
		r.wantCRDPlan(first, 1, 0)
		r.mustDeploy(chart{crds: first, manifest: stream(widget("{size: 1}"))})
		r.wantCRDPlan(first, 0, 0)
		r.wantCRDPlan(strings.Replace(first, ", color: {type: string}", "", 1), 0, 1)
		r.wantCRDPlan(strings.Replace(first, "type: integer", "type: integer, minimum: 0", 1), 0, 1)
		r.wantCRDPlan(strings.Replace(first, "type: integer", "type: integer, description: '', required: []", 1), 0, 0)

		second := strings.Replace(widgetCRD(widgetFields), "versions: [", "versions: [{name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object} } }, ", 1)
		r.wantCRDPlan(second, 0, 1)
		client := r.admin()
		must(t, r.applyCRDs(client, second))
		r.server.Get(t, r.expand("/apis/NS.example.com/v2/namespaces/NS/widgets/w"))
		r.wantCRDPlan(second, 0, 0)
		var live struct{ Spec json.RawMessage }
		must(t, json.Unmarshal(r.server.Get(t, r.expand(widgetCRDPath)), &live))
		if strings.Contains(string(live.Spec), "shortNames") {
			t.Errorf("the short name that the chart dropped is still there: %s", live.Spec)
		}
	})
}

func TestHelmInstallsOverAppliedCRDs(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		crds := widgetCRD(widgetFields)
		must(t, r.applyCRDs(r.admin(), crds))
		r.wantAccepted(chart{crds: crds, manifest: stream(widget("{size: 1}"))})
	})
}

func TestNoCRDIsWrittenIfOneIsRefused(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		crd := widgetCRD(widgetFields)
		must(t, r.applyCRDs(r.admin(), crd))
		gadget := strings.NewReplacer("widget", "gadget", "Widget", "Gadget").Replace(crd)
		wantNothingWritten := func(client *cluster.Client, changed, reason string) {
			t.Helper()
			err := r.applyCRDs(client, stream(gadget, changed))
			if !strings.Contains(fmt.Sprint(err), reason) {
				t.Errorf("got %v, want %q", err, reason)
			}
			r.wantCRDPlan(stream(gadget, crd), 1, 0)
		}
		wantNothingWritten(r.admin(), strings.Replace(crd, "name: v1", "name: v2", 1), "drop the stored version v1")
		wantNothingWritten(r.admin(), strings.Replace(crd, "Namespaced", "Cluster", 1), "spec.scope")
		wantNothingWritten(r.admin(), widgetCRD("size: {type: whole}"), "Unsupported value")
		wantNothingWritten(r.reader(), crd, "right to create")
		r.do(http.MethodPatch, widgetCRDPath, `{"metadata": {"annotations": {"meta.helm.sh/release-name": "other", "meta.helm.sh/release-namespace": "there"}}}`)
		wantNothingWritten(r.admin(), widgetCRD(""), "belongs to the release there/other")
	})
}

// Helm 4 applies crds/ on an install, where Helm 3 skips those that exist.
func TestInstallOverADifferingCRD(t *testing.T) {
	onBothHelms(t, func(t *testing.T, r *release) {
		r.do(http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?fieldManager=kubectl", widgetCRD("size: {type: integer}"))
		r.waitForSchema("NS.example.com/v1")
		c := chart{crds: widgetCRD(widgetFields), manifest: stream(widget("{size: 1}"))}
		if r.helm.Major == 3 {
			r.wantAccepted(c)
			return
		}
		r.wantRefused(c, r.expand("soft CustomResourceDefinition/widgets.NS.example.com spec.versions"))
	})
}
