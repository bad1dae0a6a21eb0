package postrender

import "slices"

// EditsHooks reports whether [Renderer.CheckHooks] calls its argument.
func (r *Renderer) EditsHooks() bool { return r.mayNeedHooks() }

// UsesNamespace reports whether a rule of r matches on the namespace.
func (r Rules) UsesNamespace() bool {
	return slices.ContainsFunc(r.Rules, func(spec Rule) bool {
		compiled, _ := spec.compile() // New reports the error
		return slices.ContainsFunc(compiled, func(r rule) bool {
			return r.match != nil && r.match.UsesNamespace() || r.exclude != nil && r.exclude.UsesNamespace()
		})
	})
}
