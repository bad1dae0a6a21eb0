package postrender

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/match"
)

// CheckHooks is for Helm 3, which gives no hook to a post-renderer. It returns
// an error for each hook that a rule would refuse, or would change in more than
// its labels and annotations. A test is no part of a deploy, and gets a warning.
//
// render returns the hooks. It is called only if a rule could apply to one.
func (r *Renderer) CheckHooks(render func() ([]byte, error)) error {
	if err := r.checkAddedHooks(); err != nil || !r.mayNeedHooks() {
		return err
	}
	hooks, err := render()
	if err != nil {
		return err
	}
	run, err := r.newRun(hooks, hookStream)
	if err != nil {
		return err
	}
	if err := manifest.Each(run.docs, run.editDocument); err != nil {
		return err
	}
	run.writeLog(nil)
	return run.refusals()
}

func (r *Renderer) mayNeedHooks() bool {
	return slices.ContainsFunc(r.rules, func(rule rule) bool {
		isEssential := slices.ContainsFunc(rule.steps, func(s step) bool { return s.essential })
		return isEssential && rule.maySelect(match.Class{Release: r.scope.Release, Hooks: true})
	})
}

func (r *Renderer) checkAddedHooks() error {
	for _, rule := range r.rules {
		for _, added := range rule.adds {
			if added.IsHook() && rule.maySelect(match.Class{Release: r.scope.Release}) {
				return fmt.Errorf("%s adds the hook %s, which Helm 3 would deploy as an ordinary object", rule.name, added.Object)
			}
		}
	}
	return nil
}

// refuseHookChange reports each hook once, for the first rule that would change it.
func (o *object) refuseHookChange(before *manifest.Object) {
	if o.hookIsRefused {
		return
	}
	o.hookIsRefused = true
	const format = "%s would change this hook, but Helm 3 deploys hooks unedited; to accept that, give the rule `exclude: {hook: true}`"
	o.addRefusal(before.Errorf(nil, format, o.rule.name), isTest(before))
}

// isTest reports whether Helm runs o only for "helm test".
func isTest(o *manifest.Object) bool {
	if o.List != nil {
		o = o.List
	}
	for event := range strings.SplitSeq(o.Annotation(manifest.HookAnnotation), ",") {
		event = strings.ToLower(strings.TrimSpace(event))
		if event != "test" && event != "test-success" && event != "test-failure" {
			return false
		}
	}
	return true
}
