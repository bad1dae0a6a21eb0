package cluster

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// claim is one manager's hold on a place in a live object.
type claim struct {
	manager string
	isApply bool
	// within is the part of the manager's fieldsV1 for this place. It is empty if the manager holds all of it.
	within fields
	// isInherited is true below a list or a map that is only managed as a whole.
	isInherited bool
}

// owners are the claims on one place. Its methods go down with a walk of the object.
type owners []claim

func ownersOf(live fields) owners {
	var all owners
	for _, entry := range listAt(live, "metadata", "managedFields") {
		within := mapAt(entry, "fieldsV1")
		if len(within) > 0 {
			isApply := textAt(entry, "operation") == string(metav1.ManagedFieldsOperationApply)
			all = append(all, claim{manager: textAt(entry, "manager"), isApply: isApply, within: within})
		}
	}
	return all
}

func (o owners) descend(child func(within fields) fields) owners {
	var below owners
	for _, c := range o {
		if len(c.within) == 0 {
			c.isInherited = true
		} else {
			c.within = child(c.within)
		}
		if c.within != nil {
			below = append(below, c)
		}
	}
	return below
}

func (o owners) field(key string) owners {
	return o.descend(func(within fields) fields { return mapAt(within, "f:"+key) })
}

func (o owners) item(item any) owners {
	return o.descend(func(within fields) fields {
		for selector := range within {
			if selects(selector, item) {
				return mapAt(within, selector)
			}
		}
		return nil
	})
}

// selects reports whether a selector such as k:{"name":"app"} means the item.
func selects(selector string, item any) bool {
	text, isKeyed := strings.CutPrefix(selector, "k:")
	if !isKeyed {
		return false
	}
	keys, err := decode([]byte(text))
	for key, value := range keys {
		if !equal(valueAt(item, key), value) {
			return false
		}
	}
	return err == nil
}

// other returns a manager other than Helm that set the value here, or "".
func (o owners) other() string {
	// An empty map looks like a whole one in fieldsV1, so a claim on the place itself counts first.
	hasOwnClaim := slices.ContainsFunc(o, func(c claim) bool { return !c.isInherited })
	for _, c := range o {
		if c.manager != helmManager && c.isInherited != hasOwnClaim {
			return c.manager
		}
	}
	return ""
}

// isAppliedByHelm reports whether Helm named this very field in its last server-side apply.
func (o owners) isAppliedByHelm() bool {
	return slices.ContainsFunc(o, func(c claim) bool { return c.manager == helmManager && c.isApply && !c.isInherited })
}
