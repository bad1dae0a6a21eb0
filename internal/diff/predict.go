package diff

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/cluster"
)

// addPrediction adds the cluster's refusals and warnings, and notes what it could not check.
func (c *comparison) addPrediction(result *compare.Result, p *cluster.Prediction) {
	addRefusals(result, p.Refusals)
	for _, warning := range p.Warnings {
		result.Add(compare.Finding{Kind: compare.Warning, Object: warning.Object.Located(), Reason: warning.Text})
	}
	c.unchecked = append(c.unchecked, p.Unchecked)
}

func addRefusals(result *compare.Result, refusals []cluster.Refusal) {
	for _, refusal := range refusals {
		result.Add(compare.Finding{
			Kind:   compare.Refusal,
			Object: refusal.Object.Located(),
			Field:  refusal.Field,
			Reason: refusal.Reason,
			Remedy: refusal.Remedy,
			Fatal:  refusal.Fatal,
		})
	}
}

// addUnchecked says, once, all that could not be checked.
func addUnchecked(result *compare.Result, sentences []string) {
	sentences = slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
	if len(sentences) > 0 {
		result.Add(compare.Finding{Kind: compare.Unchecked, Reason: strings.Join(sentences, "; ")})
	}
}
