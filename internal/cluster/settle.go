package cluster

import "maps"

// settle does to a local merge what the server would: it drops what is not
// stored, and fills in defaults. Only the server knows those, so they are read
// off the live object: what is there although nobody asked for it is a default.
func (p *plan) settle(s *step, merged fields) fields {
	merged = foldStringData(s.Ref, merged)
	if s.is(crdKind) {
		return crdAsStored(merged)
	}
	live := s.live
	if s.is("Secret") || s.is("ConfigMap") {
		// A key that lingers from an older revision is no default.
		live = maps.Clone(live)
		delete(live, "data")
		delete(live, "binaryData")
	}
	at := place{merged: merged, live: live, stored: s.storedBody(), owners: ownersOf(s.live), isApply: p.serverSide}
	if canonical := asStored(s.Ref, merged); canonical != nil {
		at.canonical = canonical
	}
	return mapAt(at.settled())
}

// storedBody returns the object as the baseline has it, in the shape of the live one, or nil.
func (s *step) storedBody() fields {
	if s.stored == nil {
		return nil
	}
	return foldStringData(s.Ref, s.stored.body)
}

// place is the value that one path has in each version of an object.
type place struct {
	merged, live, stored any
	// canonical is merged as its Go type writes it. It is nil where no type is known.
	canonical any
	owners    owners
	// isApply is true if the merge is a server-side apply.
	isApply bool
}

func (at place) settled() any {
	if equal(at.merged, at.live) {
		return at.live
	}
	switch merged := at.merged.(type) {
	case fields:
		return at.settledMap(merged)
	case []any:
		return at.settledList(merged)
	}
	if at.canonical != nil {
		return at.canonical
	}
	return at.merged
}

func (at place) field(key string) place {
	return place{
		merged:    valueAt(at.merged, key),
		live:      valueAt(at.live, key),
		stored:    valueAt(at.stored, key),
		canonical: valueAt(at.canonical, key),
		owners:    at.owners.field(key),
		isApply:   at.isApply,
	}
}

func (at place) settledMap(merged fields) fields {
	result := fields{}
	hasType := at.canonical != nil
	for key := range merged {
		child := at.field(key)
		if child.isStored(hasType) {
			result[key] = child.settled()
		}
	}
	for key, value := range mapAt(at.live) {
		_, isSet := result[key]
		_, isNamed := merged[key]
		if !isSet && at.field(key).isDefault(isNamed) {
			result[key] = value
		}
	}
	return result
}

func (at place) settledList(merged []any) []any {
	result := make([]any, len(merged))
	for i, item := range merged {
		child := place{
			merged:  item,
			live:    counterpart(listAt(at.live), item, i),
			stored:  counterpart(listAt(at.stored), item, i),
			isApply: at.isApply,
		}
		if canonical := listAt(at.canonical); len(canonical) == len(merged) {
			child.canonical = canonical[i]
		}
		child.owners = at.owners.item(child.live)
		result[i] = child.settled()
	}
	return result
}

// isStored reports whether the server keeps a field of the merge.
func (at place) isStored(parentHasType bool) bool {
	switch {
	case at.merged == nil:
		return false
	case equal(at.merged, at.live):
		return true
	case !parentHasType:
		wasDroppedBefore := at.live == nil && equal(at.stored, at.merged)
		return !isZero(at.merged) || !wasDroppedBefore
	case equal(at.merged, []any{}):
		// Storage does not tell an empty list from none.
		return false
	case isZero(at.merged) && isZero(at.stored) && at.isDefault(true) && !isZero(at.live):
		// An empty value gives way to the default.
		return false
	case at.canonical == nil:
		// A field that the type lacks but the live object has comes from a newer server.
		return !isZero(at.merged) && at.live != nil
	default:
		return true
	}
}

// isDefault reports whether the server put a live field there, and would do so again.
// isNamed says whether the merge has the field, with an empty value.
func (at place) isDefault(isNamed bool) bool {
	if at.live == nil {
		return true
	}
	cameFromChart := !isZero(at.stored) || equal(at.stored, at.live)
	// A failed upgrade leaves fields that the baseline lacks.
	isLeftOver := at.isApply && at.owners.isAppliedByHelm() && !isNamed
	return !cameFromChart && !isLeftOver && at.owners.other() == ""
}
