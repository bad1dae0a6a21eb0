package cluster

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/test/testenv"
)

var seeds = flag.Uint64("seeds", 2, "how many random histories each way of deploying gets")

const rounds = 8

// TestPredictionsComeTrue changes a chart and its live objects at random, and
// holds each prediction against what the real upgrade then does.
func TestPredictionsComeTrue(t *testing.T) {
	helms := testenv.Helms(t)
	helm3, helm4 := helms[0], helms[1]
	ways := []struct {
		name        string
		first, then testenv.Helm
		// Each upgrade gets one of flags.
		flags []string
	}{
		{name: "helm3", first: helm3, then: helm3, flags: []string{"", "", "", "--force"}},
		{name: "helm4", first: helm4, then: helm4, flags: []string{"", "--force-conflicts", "--force-conflicts"}},
		{name: "helm3-to-4", first: helm3, then: helm4, flags: []string{"", "--server-side=true", "--server-side=true --force-conflicts"}},
		{name: "back-and-forth", first: helm4, then: helm4, flags: []string{"--server-side=false", "--server-side=false --force", "--server-side=true --force-conflicts"}},
	}
	for i, way := range ways {
		for seed := range *seeds {
			t.Run(fmt.Sprintf("%s/%d", way.name, seed), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(seed, uint64(i)))
				chartModel := &model{random: random, chosen: map[[2]int]int{}, omitted: map[int]bool{}}
				r := newRelease(t, way.first)
				r.mustDeploy(chart{manifest: chartModel.next(0), crds: widgetCRD(widgetFields)})
				r.waitForSchema("NS.example.com/v1")
				r.helm = way.then
				for round := range rounds {
					r.drift(random)
					flags := strings.Fields(way.flags[random.IntN(len(way.flags))])
					t.Logf("round %d, flags %v", round, flags)
					r.upgradeAsPredicted(chart{manifest: chartModel.next(0.15), flags: flags})
				}
				r.wantNoWrites()
			})
		}
	}
}

func (r *release) drift(random *rand.Rand) {
	all := edits()
	for range random.IntN(3) {
		e := all[random.IntN(len(all))]
		// The edit fails if the chart has dropped its object, which is as good as any other drift.
		_, _, err := r.server.Request(e.method, r.expand(e.path), []byte(e.body))
		must(r.t, err)
		r.t.Logf("drift: %v", e)
	}
}

func (r *release) upgradeAsPredicted(c chart) {
	t := r.t
	before := r.snapshot()
	prediction := r.live(r.admin(), c)
	local := r.live(r.reader(), c)
	if prediction.Unchecked != "" {
		t.Fatalf("unchecked: %s", prediction.Unchecked)
	}

	err := r.deploy(c)
	if (err != nil) != (len(prediction.Refusals) > 0) {
		t.Fatalf("predicted the refusals %v, and helm gave: %v\n%s", prediction.Refusals, err, c.manifest)
	}
	if err != nil {
		t.Logf("refused: %v", prediction.Refusals)
		return
	}
	if len(local.Refusals) > 0 {
		t.Fatalf("the reader got false refusals: %v", local.Refusals)
	}

	after := r.snapshot()
	if diff := cmp.Diff(after, applyPrediction(t, before, prediction)); diff != "" {
		t.Fatalf("-live +predicted:\n%s\n%s", diff, c.manifest)
	}
	locally := applyPrediction(t, before, local)
	for kind := range before {
		if !cmp.Equal(before[kind], after[kind]) && cmp.Equal(before[kind], locally[kind]) {
			t.Fatalf("the reader missed this change:\n%s", cmp.Diff(before[kind], after[kind]))
		}
	}
	r.wantSettled(c)
}

// wantSettled allows the reader no change that the server would not make.
func (r *release) wantSettled(c chart) {
	t := r.t
	now := r.snapshot()
	next := r.live(r.admin(), c)
	if !isEmpty(next) {
		// Some upgrades do change more when they are repeated.
		r.mustDeploy(c)
		if diff := cmp.Diff(r.snapshot(), applyPrediction(t, now, next)); diff != "" {
			t.Fatalf("on repeating the upgrade, -live +predicted:\n%s", diff)
		}
		return
	}
	if diff := cmp.Diff(now, applyPrediction(t, now, r.live(r.reader(), c))); diff != "" {
		t.Fatalf("the reader's diff does not settle:\n%s\n%s", diff, c.manifest)
	}
}

func (r *release) wantNoWrites() {
	dryRuns := 0
	for _, write := range r.server.Writes(r.t) {
		if write.UserAgent != "helm-stamp" || !strings.Contains(write.RequestURI, r.namespace+"/") {
			continue
		}
		if !write.IsDryRun() {
			r.t.Errorf("the audit log has a write: %s %s", write.Verb, write.RequestURI)
		}
		dryRuns++
	}
	if dryRuns == 0 {
		r.t.Error("the audit log has none of the dry runs")
	}
}

// objects are by kind, of which the model has one each.
type objects map[string]map[string]any

func (r *release) snapshot() objects {
	var docs []string
	for _, template := range templates {
		status, body, err := r.server.Request(http.MethodGet, r.expand(template.path), nil)
		must(r.t, err)
		if status == http.StatusOK {
			docs = append(docs, string(body))
		}
	}
	return parseObjects(r.t, stream(docs...))
}

// parseObjects leaves out what a prediction does not cover: the server's records, and the addresses that it picks.
func parseObjects(t *testing.T, text string) objects {
	parsed := objects{}
	for doc := range strings.SplitSeq(text, "---\n") {
		var object unstructured.Unstructured
		must(t, yaml.Unmarshal([]byte(doc), &object.Object))
		if object.Object == nil {
			continue
		}
		labels := object.GetLabels()
		annotations := object.GetAnnotations()
		delete(labels, "app.kubernetes.io/managed-by")
		delete(annotations, "meta.helm.sh/release-name")
		delete(annotations, "meta.helm.sh/release-namespace")
		object.Object["metadata"] = fmt.Sprint(object.GetNamespace(), "/", object.GetName(), labels, annotations)
		delete(object.Object, "status")
		unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
		unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
		parsed[object.GetKind()] = object.Object
	}
	return parsed
}

func applyPrediction(t *testing.T, now objects, p *cluster.Prediction) objects {
	changed := parseObjects(t, string(p.Before))
	result := parseObjects(t, string(p.After))
	for kind, object := range now {
		if changed[kind] == nil && result[kind] == nil {
			result[kind] = object
		} else if diff := cmp.Diff(object, changed[kind]); diff != "" {
			t.Fatalf("-live +Before:\n%s", diff)
		}
	}
	return result
}
