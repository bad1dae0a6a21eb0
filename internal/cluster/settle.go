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
	if at.merged != nil && equal(at.merged, at.live) {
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
	// The server fills in its defaults again.
	for key, value := range mapAt(at.live) {
		if _, isSet := result[key]; isSet {
			continue
		}
		child := at.field(key)
		_, isInMerge := merged[key]
		isLeftOver := !isInMerge && child.isLeftOver()
		if child.isDefault() && !isLeftOver {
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
	if at.merged == nil {
		// In a map of texts, such as a ConfigMap's data, a null is stored as an empty text.
		return at.canonical == ""
	}
	if equal(at.merged, at.live) {
		return true
	}
	if isZero(at.merged) {
		return at.isEmptyValueStored(parentHasType)
	}
	if parentHasType && at.canonical == nil {
		// The type lacks this field. If the live object has it, the server is newer than the type.
		return at.live != nil
	}
	return true
}

// isEmptyValueStored is isStored for "", 0, false, {} and [], where the live object has something else.
func (at place) isEmptyValueStored(parentHasType bool) bool {
	if !parentHasType {
		// The only clue is what became of the same value last time.
		wasDropped := equal(at.stored, at.merged) && at.live == nil
		return !wasDropped
	}
	// Storage does not tell an empty list from none.
	if equal(at.merged, []any{}) {
		return false
	}
	givesWayToDefault := !isZero(at.live) && isZero(at.stored) && at.isDefault()
	isWrittenByType := at.canonical != nil
	return isWrittenByType && !givesWayToDefault
}

// isDefault reports whether the server put a live field there, because neither the chart nor another manager did.
func (at place) isDefault() bool {
	if at.live == nil {
		return true
	}
	cameFromChart := !isZero(at.stored) || equal(at.stored, at.live)
	return !cameFromChart && at.owners.other() == ""
}

// isLeftOver reports whether a live field that the merge lacks may come from a
// failed upgrade. The baseline does not show those, but the managed fields do.
func (at place) isLeftOver() bool {
	return at.live != nil && at.isApply && at.owners.isAppliedByHelm()
}
