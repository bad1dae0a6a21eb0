package cluster

import (
	"bytes"
	"context"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// The calls in this file work in the background while Helm renders. The client
// remembers each answer, or error, for the call that needs it.

// Warm connects, and looks up the groups that the given streams seem to use.
func (c *Client) Warm(ctx context.Context, streams ...[]byte) {
	task.Start(func() (struct{}, error) { return struct{}{}, c.warm(ctx, streams...) })
}

func (c *Client) warm(ctx context.Context, streams ...[]byte) error {
	// The first request makes the connection that the others share.
	if _, err := c.resourcesOf(ctx, "v1"); err != nil {
		return err
	}
	// A guess will do, and costs an unchanged diff less than parsing.
	guesses := []*object{{Ref: Ref{APIVersion: "apiextensions.k8s.io/v1"}}}
	for _, stream := range streams {
		for line := range bytes.Lines(stream) {
			if value, found := bytes.CutPrefix(line, []byte("apiVersion: ")); found {
				guesses = append(guesses, &object{Ref: Ref{APIVersion: string(bytes.Trim(value, "\"' \r\n"))}})
			}
		}
	}
	return c.discover(ctx, guesses)
}

// Prefetch does the part of Live that the deployed release foretells: it reads
// the objects of d.Baseline, and tries the applies that an unchanged chart would send.
func (c *Client) Prefetch(ctx context.Context, d Deploy) {
	c.Warm(ctx, d.Baseline)
	task.Start(func() (struct{}, error) { return struct{}{}, c.prefetch(ctx, d) })
}

func (c *Client) prefetchCRDs(ctx context.Context, d Deploy) error {
	objects, err := readStream(d.CRDs, c.headOnly)
	if err != nil {
		return err
	}
	if err := c.locate(ctx, d.Namespace, objects); err != nil {
		return err
	}
	// Only a write needs the very latest.
	read := c.readCached
	if d.UpgradeCRDs {
		read = c.read
	}
	return inParallel(objects, func(o *object) error {
		_, err := read(ctx, o)
		return err
	})
}

func (c *Client) prefetch(ctx context.Context, d Deploy) error {
	objects, err := readStream(d.Baseline, c.wholeBody)
	if err != nil {
		return err
	}
	if err := c.locate(ctx, d.Namespace, objects); err != nil {
		return err
	}
	return inParallel(objects, func(o *object) error {
		live, err := c.read(ctx, o)
		isVolatile := annotation(o.body, manifest.VolatileAnnotation) != ""
		if live == nil || isVolatile || d.BaselineApplyMethod != serverSideMethod {
			return err
		}
		_, err = c.try(ctx, applyRequest(&step{object: o, sent: d.withOwnership(o.placed())}, d.ForceConflicts))
		return err
	})
}
