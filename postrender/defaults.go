package postrender

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// leaf is a value that is not a map, and the keys that lead to it.
type leaf struct {
	keys  []string
	value *yamledit.Node
}

func leavesOf(m *yamledit.Node, keys []string) []*leaf {
	var leaves []*leaf
	for _, entry := range yamledit.Entries(m) {
		if yamledit.TypeOf(entry.Value) == yamledit.Map {
			leaves = append(leaves, leavesOf(entry.Value, below(keys, entry.Name))...)
		} else {
			leaves = append(leaves, &leaf{keys: below(keys, entry.Name), value: entry.Value})
		}
	}
	return leaves
}

func (l leaf) path(from yamledit.Path) yamledit.Path {
	for _, key := range l.keys {
		from = from.Key(key)
	}
	return from
}

// isUnset is true of null, {}, [] and "", and not of false and 0.
func isUnset(n *yamledit.Node) bool { return !hasContent(n) && yamledit.Text(n) == "" }

// fits reports whether spec leaves room for the default.
func (l leaf) fits(spec *yamledit.Node) bool {
	for _, key := range l.keys {
		if !isUnset(spec) && yamledit.TypeOf(spec) != yamledit.Map {
			return false
		}
		spec = yamledit.Get(spec, key)
	}
	return isUnset(spec)
}

// defaultID names one default in one pod spec or container of an object.
type defaultID struct {
	*leaf
	template, list, container string
}

// appliedDefault is a default that an object has got, and where.
type appliedDefault struct {
	*leaf
	at site
}

func (s site) idOf(l *leaf) defaultID {
	return defaultID{leaf: l, template: s.templatePath.String(), list: s.list, container: s.container}
}

func (s site) whyWithheld(l *leaf) string {
	if len(s.withheld) == 0 {
		return ""
	}
	return s.withheld[s.idOf(l)]
}

// withDefaults fills what spec leaves unset, but for what would conflict with the rest of the pod.
func (s site) withDefaults(spec *yamledit.Node, defaults []*leaf) *yamledit.Node {
	var wanted []*leaf
	for _, l := range defaults {
		if !l.fits(spec) {
			continue
		}
		if reason := s.whyWithheld(l); reason != "" {
			s.explainConflict(l, reason)
			continue
		}
		wanted = append(wanted, l)
	}
	// They are judged together: a probe's period is valid only with its handler.
	for {
		filled := spec
		for _, l := range wanted {
			filled = yamledit.WithPath(filled, l.keys, l.value)
		}
		i, reason := s.firstConflict(filled, wanted)
		if i < 0 {
			for _, l := range wanted {
				s.defaults = append(s.defaults, appliedDefault{leaf: l, at: s})
			}
			return filled
		}
		s.explainConflict(wanted[i], reason)
		wanted = slices.Delete(wanted, i, i+1)
	}
}

// firstConflict returns -1 if spec, which holds the defaults, is sound.
func (s site) firstConflict(spec *yamledit.Node, defaults []*leaf) (index int, reason string) {
	for i, l := range defaults {
		if reason := s.conflict(spec, l); reason != "" {
			return i, reason
		}
	}
	return -1, ""
}

func (s site) explainConflict(l *leaf, reason string) {
	s.note(s.Object, "%s left out the default for %s, because %s", s.rule.name, l.path(s.path), reason)
}

// isDefault reports whether a rule's default, and not the chart or a patch, gave value.
func (o *object) isDefault(value *yamledit.Node) bool {
	return slices.ContainsFunc(o.defaults, func(d appliedDefault) bool { return d.value == value })
}

// reconsiderDefaults reports whether the edits must start again, without a
// default that a later edit conflicts with. A patch may have lowered a limit.
func (o *object) reconsiderDefaults() bool {
	for _, d := range slices.Backward(o.defaults) {
		at := d.at
		at.template = at.templatePath.Lookup(o.Node)
		spec := at.find()
		if !yamledit.Equal(yamledit.Get(spec, d.keys...), d.value) {
			continue // a patch has replaced it
		}
		if reason := at.conflict(spec, d.leaf); reason != "" {
			if o.withheld == nil {
				o.withheld = map[defaultID]string{}
			}
			o.withheld[at.idOf(d.leaf)] = reason
			return true
		}
	}
	return false
}

// find returns the pod spec or the container that s stands for, or nil.
func (s site) find() *yamledit.Node {
	pod := yamledit.Get(s.template, "spec")
	if s.list == "" {
		return pod
	}
	for _, container := range yamledit.Items(yamledit.Get(pod, s.list)) {
		if itemField(container, "name") == s.container {
			return container
		}
	}
	return nil
}
