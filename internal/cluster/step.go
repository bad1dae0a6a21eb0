package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// run works out what comes of one step. Its error stops the whole prediction.
func (p *plan) run(ctx context.Context, s *step) error {
	if !p.checksUnchanged() && !s.isChanged {
		return nil
	}
	if s.isUnserved() && !serves(p.definitionFor(s), s.APIVersion) {
		s.refuse(p.refusalOfUnknownKind(s))
	}
	s.refuse(checkMetadata(s.object)...)
	s.refuse(p.checkGeneratedName(s)...)
	s.refuse(p.checkListItem(s)...)
	s.sent = s.placed()
	if !s.isHook() {
		s.sent = p.withOwnership(s.sent)
	}
	if len(s.refusals) == 0 && p.passesAtOnce(ctx, s) {
		return nil
	}
	if err := p.readLive(ctx, s); err != nil {
		return err
	}
	if len(s.refusals) > 0 || s.gap != "" || s.isUnserved() {
		return p.mergeLocally(ctx, s)
	}
	p.checkOwnership(s)
	isForeign := len(s.refusals) > 0
	err := p.askServer(ctx, s)
	if isForeign {
		// Conflicts with its owner go without saying.
		s.refusals = slices.DeleteFunc(s.refusals, func(r Refusal) bool { return !r.Fatal })
	}
	s.refuse(p.checkCreatedTwice(s)...)
	return err
}

func (s *step) refuse(refusals ...Refusal) {
	for _, refusal := range refusals {
		// For these the server's decoder names no field.
		switch {
		case refusal.Field != "":
		case strings.Contains(refusal.Reason, "unrecognized type") || strings.HasPrefix(refusal.Reason, "cannot "):
			refusal = wrongType(s.Ref, s.body, refusal)
		case strings.Contains(refusal.Reason, "illegal base64"):
			refusal.Field = badBase64Field(s.body)
		case strings.Contains(refusal.Reason, "quantit"):
			refusal.Field = badQuantityField("", s.body, false)
		}
		s.refusals = append(s.refusals, refusal)
	}
}

func unknownKind(ref Ref) Refusal {
	refusal := Refusal{
		Reason: fmt.Sprintf("no matches for kind %q in version %q", ref.Kind, ref.APIVersion),
		Remedy: "Install its CRD first (`crds: upgrade` does so from the chart's crds/), or correct apiVersion and kind.",
		Fatal:  true,
	}
	if ref.APIVersion == "" || ref.Kind == "" {
		refusal.Reason = "apiVersion or kind is not set"
		refusal.Remedy = remedyCorrect
	}
	return refusal
}

// checkGeneratedName finds where Helm needs a name, which is for anything but a plain create.
func (p *plan) checkGeneratedName(s *step) []Refusal {
	isPlainCreate := !p.serverSide && !s.isRecreated() && (s.isHook() || p.Install)
	if s.Name == "" || !s.hasGeneratedName() || isPlainCreate {
		return nil
	}
	return []Refusal{{
		Field:  "metadata.generateName",
		Reason: "Helm needs a name to apply, upgrade or delete an object",
		Remedy: "Give it a name.",
	}}
}

// checkCreatedTwice is for a client-side install, which fails if an object has appeared since Helm looked for it.
func (p *plan) checkCreatedTwice(s *step) []Refusal {
	isCreated := p.Install && !p.serverSide && !s.isHook() && s.live == nil
	switch {
	case isCreated && s.isRepeated:
		return fatal([]Refusal{{Reason: "it is rendered twice, and an install can create it only once"}})
	case isCreated && s.is("Namespace") && s.Name == p.Namespace:
		return []Refusal{{
			Reason: "the release's own namespace must exist before the install, which then cannot create it",
			Remedy: "Leave it out of the chart, or create it first and pass --take-ownership.",
		}}
	default:
		return nil
	}
}

// isInRelease is false after a change of apiVersion, when Helm checks the owner again.
func (s *step) isInRelease() bool { return s.stored != nil && s.stored.APIVersion == s.APIVersion }

// checkOwnership is Helm's check of an existing object that is new to the release.
func (p *plan) checkOwnership(s *step) {
	if s.isHook() || s.live == nil || s.isInRelease() || p.owns(s.live) {
		return
	}
	if p.TakeOwnership {
		s.isAdopted = true
		return
	}
	s.refuse(Refusal{
		Reason: "it exists and cannot be imported into the current release: " + p.describeOwner(s.live),
		Remedy: "Rename or delete it, or adopt it with --take-ownership.",
		Fatal:  true,
	})
}

func (p *plan) describeOwner(live fields) string {
	switch owner := ownerOf(live); owner {
	case "":
		return "no release owns it"
	case p.owner():
		return fmt.Sprintf("it lacks the label %s=%s", managedByLabel, managedByHelm)
	default:
		return "it belongs to the release " + owner
	}
}

// definitionFor returns the CRD for the step's kind that the deploy sends first, or nil.
func (p *plan) definitionFor(s *step) *object {
	kind := s.gvk().GroupKind()
	// Helm looks up all kinds of the manifest before it sends anything, but those of a hook just in time.
	if s.isHook() || !s.isUnserved() {
		for _, other := range slices.Backward(p.crdSteps) {
			if p.precedes(other, s) && definedKind(other.body) == kind {
				return other.object
			}
		}
	}
	// A client-side install skips the CRDs that exist.
	skipsExisting := p.Install && !p.serverSide && !p.UpgradeCRDs
	if skipsExisting && !s.isUnserved() {
		return nil
	}
	return p.crds[kind]
}

// newDefinition returns the CRD whose schema will judge the step's object, if the server has another now.
func (p *plan) newDefinition(ctx context.Context, s *step) *object {
	crd := p.definitionFor(s)
	if crd == nil {
		return nil
	}
	// If the CRD can't be read, the one that comes is the better guess.
	live, _ := p.client.read(ctx, crd)
	if live != nil && equal(schemaOf(live, s.Ref), schemaOf(crd.body, s.Ref)) {
		return nil
	}
	return crd
}
