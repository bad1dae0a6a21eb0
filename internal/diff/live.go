package diff

import (
	"context"
	"slices"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

// withLive compares the live objects with what the upgrade would make of them.
// Hooks come and go, so they are compared with the stored ones.
func (c *comparison) withLive(ctx context.Context) (*compare.Result, error) {
	if c.countsCRDs() {
		c.crds.start()
	}
	prediction, err := c.cluster.Live(ctx, c.deploy)
	if err != nil {
		return nil, err
	}
	crdsBefore, crdsAfter, err := c.countedCRDs()
	if err != nil {
		return nil, err
	}
	before := slices.Concat(crdsBefore, prediction.Before, c.preview.Deployed.Hooks)
	after := slices.Concat(crdsAfter, prediction.After, c.preview.Next.Hooks)
	result, err := compare.Streams(before, after, c.Options)
	if err != nil {
		return nil, err
	}
	c.addUnfinished(result)

	namespace := c.Options.Namespace
	for _, drift := range prediction.Drift {
		key := keyOf(drift.Object, namespace)
		if !result.Ignores(key, drift.Path) {
			result.Note(key, drift.String())
		}
	}
	for _, adoption := range prediction.Adopted {
		result.Adopt(keyOf(adoption.Object, namespace), adoption.From, namespace+"/"+c.deploy.Release)
	}
	if c.Validate {
		c.addPrediction(result, prediction)
	}
	return result, nil
}
