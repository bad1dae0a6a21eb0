package helm4fix

import (
	"fmt"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// pairUp finds each of these among the others, trying each identity in turn on
// those that are left. Things of one identity pair up in order; "" is none.
func pairUp[T any](these, others []*T, identities []func(*T) string) map[*T]*T {
	twins, taken := map[*T]*T{}, map[*T]bool{}
	for _, identify := range identities {
		free := map[string][]*T{}
		for _, other := range others {
			if !taken[other] {
				id := identify(other)
				free[id] = append(free[id], other)
			}
		}
		for _, this := range these {
			if twins[this] != nil {
				continue
			}
			if id := identify(this); id != "" && len(free[id]) > 0 {
				twins[this], taken[free[id][0]], free[id] = free[id][0], true, free[id][1:]
			}
		}
	}
	return twins
}

// objectIdentities allow for Helm sorting a plain render by kind and putting
// hooks last, and for a name that is random or lost.
var objectIdentities = []func(*manifest.Object) string{
	func(o *manifest.Object) string {
		return fmt.Sprintln(o.Source, o.Kind, o.Namespace(), o.Name(), o.IsHook())
	},
	func(o *manifest.Object) string { return fmt.Sprintln(o.Source, o.Kind, o.Namespace(), o.Name()) },
	func(o *manifest.Object) string { return fmt.Sprintln(o.Source, o.Kind, o.IsHook()) },
	func(o *manifest.Object) string { return fmt.Sprintln(o.Source, o.Kind) },
}

// itemIdentities allow for a list whose order differs between renders, as it
// does when a template ranges over "keys". Position is the last resort.
func itemIdentities(sameLength bool) []func(*yamledit.Node) string {
	undamaged := strings.NewReplacer(`\n`, "", " ", "", "null", `""`)
	identities := []func(*yamledit.Node) string{
		func(n *yamledit.Node) string { return string(yamledit.JSON(n)) },
		func(n *yamledit.Node) string { return undamaged.Replace(string(yamledit.JSON(n))) },
		func(n *yamledit.Node) string { return yamledit.Text(yamledit.Get(n, "name")) },
	}
	if sameLength {
		identities = append(identities, func(*yamledit.Node) string { return "any" })
	}
	return identities
}
