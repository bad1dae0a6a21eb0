package cluster

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"strconv"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// mergeLocally stands in for the server, where that gave no object.
// It checks what can be checked here, and works out the result for a live diff.
func (p *plan) mergeLocally(ctx context.Context, s *step) error {
	if len(s.refusals) == 0 {
		p.checkLocally(ctx, s)
	}
	if s.isHook() || !p.isLive {
		return nil
	}
	merged, err := p.merge(ctx, s)
	if err != nil && len(s.refusals) == 0 {
		return errors.New(s.Located() + ": cannot work out what the deploy would make of it: " + newScrubber(p.steps[s.position:s.position+1]).scrub(s, err.Error()))
	}
	if err != nil {
		// The object is too malformed for Helm's merge, but its change should still show.
		merged = overlay(s)
	}
	s.after = p.settle(s, merged)
	return nil
}

func (p *plan) checkLocally(ctx context.Context, s *step) {
	builtIn := newBuiltIn(s.Ref)
	if builtIn == nil {
		p.checkAgainstSchema(ctx, s)
	} else {
		refusals, unknownFields := checkBuiltIn(builtIn, s.sent)
		s.refuse(refusals...)
		// The server may be newer than these types, so only its own schema can refuse a field.
		if len(refusals) == 0 && s.gap != "" && (p.serverSide || len(unknownFields) > 0) {
			p.checkAgainstSchema(ctx, s)
		}
	}
	if len(s.refusals) == 0 && p.serverSide && s.live != nil && !p.ForceConflicts {
		_, err := p.applyLocally(ctx, s, false)
		v := judge(err)
		if v.cause == causeConflict {
			s.refuse(v.refusals...)
		}
	}
}

// checkAgainstSchema finds wrong types, unknown fields and repeated keys. Without a schema it finds none.
func (p *plan) checkAgainstSchema(ctx context.Context, s *step) {
	converter, err := p.schemaFor(ctx, s)
	if err != nil {
		return
	}
	var options []typed.ValidationOptions
	if !p.serverSide {
		options = append(options, typed.AllowDuplicates)
	}
	_, err = converter.ObjectToTyped(wrap(s.sent), options...)
	var problems typed.ValidationErrors
	if !errors.As(err, &problems) {
		return
	}
	for _, refusal := range fatal(schemaRefusals(problems.Error())) {
		if refusal.Reason == "field not declared in schema" && !p.isStrict(s) {
			s.warnings = append(s.warnings, "unknown field "+strconv.Quote(refusal.Field))
		} else if !strings.HasPrefix(refusal.Field, "status") || p.serverSide {
			s.refuse(refusal)
		}
	}
}

// merge returns the object that Helm's request asks for, before the server tidies it.
func (p *plan) merge(ctx context.Context, s *step) (fields, error) {
	switch {
	case s.live == nil:
		return s.sent, nil
	case p.serverSide:
		return p.applyLocally(ctx, s, true)
	case p.ForceReplace:
		return s.sent, nil
	}
	change, err := p.clientSidePatch(s)
	if err != nil {
		return nil, err
	}
	return change.applyTo(s.live)
}

// overlay makes the chart's own change to the live object, in a way that needs no schema.
func overlay(s *step) fields {
	original := fields{}
	if s.stored != nil {
		original = s.stored.placed()
	}
	change, err := mergePatch(original, s.sent)
	if err != nil {
		return s.sent
	}
	merged, err := change.applyTo(s.live)
	if err != nil {
		return s.sent
	}
	return merged
}

// foldStringData moves a Secret's stringData into its data, as the server does. A null in either is an empty value.
func foldStringData(ref Ref, body fields) fields {
	if !ref.is("Secret") || body["stringData"] == nil && mapAt(body, "data") == nil {
		return body
	}
	data := fields{}
	maps.Copy(data, mapAt(body, "data"))
	emptyNulls(data)
	for key, value := range mapAt(body, "stringData") {
		data[key] = value
		if text, isText := value.(string); isText || value == nil {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		}
	}
	folded := maps.Clone(body)
	folded["data"] = data
	delete(folded, "stringData")
	return folded
}
