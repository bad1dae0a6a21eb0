package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"
)

const (
	servedTimeout = time.Minute
	servedPoll    = 50 * time.Millisecond
)

// ApplyCRDs creates and updates d.CRDs, and waits until they are served.
// If any of them would be refused, it writes none.
func (c *Client) ApplyCRDs(ctx context.Context, d Deploy) (*CRDPlan, error) {
	d.UpgradeCRDs = true
	plan, err := c.PlanCRDs(ctx, d)
	if err != nil {
		return nil, err
	}
	if err := plan.obstacle(); err != nil {
		return nil, err
	}
	if err := inParallel(plan.changes, func(s *step) error { return c.applyCRD(ctx, s) }); err != nil {
		return nil, err
	}

	// What the server said before no longer holds.
	c.dryRuns.results.Clear()
	c.schemas.results.Clear()

	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, servedTimeout)
		defer cancel()
	}
	return plan, inParallel(plan.changes, func(s *step) error { return c.waitUntilServed(ctx, s) })
}

func (p *CRDPlan) obstacle() error {
	var lines []string
	for _, refusal := range p.Refusals {
		lines = append(lines, refusal.String())
	}
	if p.lacksRights {
		lines = append(lines, p.Unchecked)
	}
	if len(lines) == 0 {
		return nil
	}
	return errors.New("no CRD was applied:\n  " + strings.Join(lines, "\n  "))
}

// applyCRD applies as Helm 4 does, so that either can follow the other without a conflict.
func (c *Client) applyCRD(ctx context.Context, s *step) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.migrateManagedFields(ctx, s) })
	if err == nil {
		apply := applyRequest(s, true)
		delete(apply.query, "dryRun")
		_, err = c.send(allowWrites(ctx), apply)
	}
	if err != nil {
		return fmt.Errorf("%s: applying it: %s", s.Located(), newScrubber([]*step{s}).scrub(s, err.Error()))
	}
	return nil
}

// migrateManagedFields lets the apply remove what Helm 3 set and the chart has dropped since.
func (c *Client) migrateManagedFields(ctx context.Context, s *step) error {
	if !hasClientSideFields(s.live) {
		return nil
	}
	live, err := c.reread(ctx, s.object)
	if err != nil || live == nil {
		return err
	}
	body, err := csaupgrade.UpgradeManagedFieldsPatch(wrap(live), sets.New(helmManager), helmManager)
	if err != nil || body == nil {
		return err
	}
	_, err = c.send(allowWrites(ctx), request{method: http.MethodPatch, path: s.path(), contentType: string(types.JSONPatchType), body: body})
	return err
}

func (c *Client) waitUntilServed(ctx context.Context, s *step) error {
	if !s.is(crdKind) {
		return nil
	}
	err := wait.PollUntilContextCancel(ctx, servedPoll, true, func(ctx context.Context) (bool, error) { return c.isServed(ctx, s) })
	if err != nil {
		return fmt.Errorf("%s: waiting until it is served: %w", s.Located(), err)
	}
	return nil
}

// isServed asks for what Helm needs: an established CRD whose versions are all in discovery.
func (c *Client) isServed(ctx context.Context, s *step) (bool, error) {
	live, err := c.reread(ctx, s.object)
	if err != nil {
		return false, err
	}
	conditions := listAt(live, "status", "conditions")
	for _, condition := range conditions {
		if textAt(condition, "type") == "NamesAccepted" && textAt(condition, "status") == "False" {
			return false, errors.New(textAt(condition, "message"))
		}
	}
	isEstablished := slices.ContainsFunc(conditions, func(condition any) bool {
		return textAt(condition, "type") == "Established" && textAt(condition, "status") == "True"
	})
	if !isEstablished {
		return false, nil
	}
	for _, apiVersion := range servedVersions(s.sent) {
		c.resources.forget(apiVersion)
		isListed, err := c.Serves(ctx, apiVersion, definedKind(s.sent).Kind)
		if !isListed {
			return false, err
		}
	}
	return true, nil
}
