package cluster

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// isExcused reports whether a refusal is about something that the same deploy sets up first.
func (p *plan) isExcused(s *step, v verdict) bool {
	if v.cause == causeNone || v.cause == causeMalformed || v.cause == causeInvalid || v.cause == causeConflict {
		return false
	}
	return slices.ContainsFunc(p.steps, func(earlier *step) bool { return p.precedes(earlier, s) && earlier.resolves(s, v) })
}

// resolves reports whether sending this step's object may take away the refusal of a later one.
func (s *step) resolves(later *step, v verdict) bool {
	if s.is("Namespace") && s.Name == later.Namespace {
		// Its labels choose the policies that apply.
		return v.cause == causeNoNamespace || v.cause == causePolicy && s.changes("metadata", "labels")
	}
	if s.Namespace != "" && s.Namespace != later.Namespace && v.cause != causeAllocated {
		return false
	}
	switch {
	case v.cause == causeAllocated:
		return s.is("Service") && s.freesPortIn(v.message)
	case v.cause == causeQuota:
		// A new quota can't lift the one that refuses, but a new range's defaults can satisfy it.
		mayLift := s.is("LimitRange") || s.is("ResourceQuota") && s.stored != nil
		return mayLift && s.changes("spec")
	case s.is("StorageClass.storage.k8s.io") && strings.Contains(v.message, "must support resize"):
		return s.changes("allowVolumeExpansion")
	case v.cause == causePolicy && strings.HasPrefix(s.Kind, "ValidatingAdmissionPolicy"):
		return s.changes("spec") && strings.Contains(v.message, "'"+s.Name+"'")
	default:
		saysMissing := containsAny(v.message, "not found", "was found", "does not exist", "doesn't exist")
		return saysMissing && s.isNamedIn(v.message, later)
	}
}

func (s *step) changes(keys ...string) bool {
	return s.stored == nil || !equal(valueAt(s.stored.body, keys...), valueAt(s.body, keys...))
}

// isNamedIn reports whether a message about another object names this one's kind and name.
func (s *step) isNamedIn(message string, other *step) bool {
	// The message starts with the refused object, which often has the same name.
	message = strings.Replace(message, strconv.Quote(other.Name)+" is forbidden", "", 1)
	namesKind := strings.Contains(strings.ToLower(message), strings.ToLower(s.Kind))
	return namesKind && indexOfWord(message, s.Name) >= 0
}

// freesPortIn reports whether a Service gives up a node port that a message names.
func (s *step) freesPortIn(message string) bool {
	// The step's own goroutine may be reading the live object, so the stored one has to do.
	if s.stored == nil {
		return false
	}
	for port := range nodePortsOf(s.stored.body).Difference(nodePortsOf(s.body)) {
		if indexOfWord(message, port) >= 0 {
			return true
		}
	}
	return false
}

func nodePortsOf(service fields) sets.Set[string] {
	numbers := sets.New[string]()
	ports := []any{valueAt(service, "spec", "healthCheckNodePort")}
	for _, port := range listAt(service, "spec", "ports") {
		ports = append(ports, valueAt(port, "nodePort"))
	}
	for _, port := range ports {
		if number, isSet := port.(int64); isSet {
			numbers.Insert(strconv.FormatInt(number, 10))
		}
	}
	return numbers
}
