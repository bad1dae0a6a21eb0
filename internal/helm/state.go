package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

const (
	statusDeployed    = "deployed"
	statusFailed      = "failed"
	statusSuperseded  = "superseded"
	statusUninstalled = "uninstalled"
)

// State is what the cluster knows of a release. A revision that does not exist is zero.
type State struct {
	// Last is the latest revision.
	Last Release
	// Deployed is the last revision that was deployed and is still installed.
	Deployed Release
}

// IsDeployed reports whether the revision is the one that is in force.
func (r Release) IsDeployed() bool { return r.Status == statusDeployed }

// Exists reports whether "upgrade --install" would upgrade rather than install.
func (s State) Exists() bool { return s.Last.Revision > 0 && s.Last.Status != statusUninstalled }

// IsUpgradable reports whether Helm would start an upgrade, or even a dry run of one.
func (s State) IsUpgradable() bool {
	return s.Last.Status == statusDeployed || s.Last.Status == statusFailed
}

// Baseline is the revision whose objects and values an upgrade starts from.
func (s State) Baseline() Release {
	switch {
	case !s.Exists():
		return Release{}
	case s.Deployed.Status == statusDeployed:
		return s.Deployed
	}
	return s.Last
}

// Unfinished says why the release needs a deploy whatever a diff shows, or is empty.
func (s State) Unfinished() string {
	last := s.Last
	switch {
	case last.Revision == 0 || last.Status == statusDeployed:
		return ""
	case s.Deployed.Revision == 0:
		return fmt.Sprintf("its last revision, %d, is %s, and none is deployed", last.Revision, last.Status)
	}
	return fmt.Sprintf("its last revision, %d, is %s; the last that was deployed is %d", last.Revision, last.Status, s.Deployed.Revision)
}

// State reads the release that an install, upgrade or template command names.
func (h *Helm) State(ctx context.Context, line args.Line) (State, error) {
	name, flags := line.ReleaseName(), line.Global()
	last, err := h.Release(ctx, name, 0, flags)
	switch {
	case errors.Is(err, ErrNoRelease):
		return State{}, nil
	case err != nil:
		return State{}, err
	case last.Status == statusDeployed:
		return State{Last: last, Deployed: last}, nil
	}
	history, err := h.history(ctx, name, flags)
	if err != nil {
		return State{}, err
	}
	state := State{Last: last}
	if revision := lastDeployed(history); revision != 0 {
		state.Deployed, err = h.Release(ctx, name, revision, flags)
	}
	return state, err
}

type historyEntry struct {
	Revision int
	Status   string
}

func (h *Helm) history(ctx context.Context, name string, flags args.Line) ([]historyEntry, error) {
	out, err := h.Output(ctx, args.New("history", name).Plus(flags).With("output", "json"), nil)
	if err != nil {
		return nil, err
	}
	var history []historyEntry
	if err := json.Unmarshal(out, &history); err != nil {
		return nil, fmt.Errorf("reading the output of helm history: %w", err)
	}
	return history, nil
}

func lastDeployed(history []historyEntry) int {
	var deployed, superseded int
	for _, entry := range history {
		switch entry.Status {
		case statusDeployed:
			deployed = entry.Revision
		case statusSuperseded: // all there is after a failed rollback
			superseded = entry.Revision
		case statusUninstalled:
			deployed, superseded = 0, 0
		}
	}
	if deployed > 0 {
		return deployed
	}
	return superseded
}
