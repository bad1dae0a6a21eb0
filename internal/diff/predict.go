package diff

import (
	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/cluster"
)

// addPrediction adds the cluster's refusals and warnings, and what it could not check.
func addPrediction(result *compare.Result, p *cluster.Prediction) {
	addRefusals(result, p.Refusals)
	for _, warning := range p.Warnings {
		result.Add(compare.Finding{Kind: compare.Warning, Object: placeOf(warning.Object), Reason: warning.Text})
	}
	addUnchecked(result, p.Unchecked)
}

func addRefusals(result *compare.Result, refusals []cluster.Refusal) {
	for _, refusal := range refusals {
		result.Add(compare.Finding{
			Kind:   compare.Refusal,
			Object: placeOf(refusal.Object),
			Field:  refusal.Field,
			Reason: refusal.Reason,
			Remedy: refusal.Remedy,
			Fatal:  refusal.Fatal,
		})
	}
}

func addUnchecked(result *compare.Result, reason string) {
	if reason != "" {
		result.Add(compare.Finding{Kind: compare.Unchecked, Reason: reason})
	}
}

// placeOf names an object and its template, as error messages do.
func placeOf(ref cluster.Ref) string {
	if ref.Source == "" {
		return ref.String()
	}
	return ref.Source + ": " + ref.String()
}
