package postrender

import (
	"fmt"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/match"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// apply runs one edit. It explains by field and never by value, which may be secret.
func (o *object) apply(by string, edit func(*object) error) error {
	if !o.run.options.Explain {
		return edit(o)
	}
	before, name := o.Node, o.String()
	if o.Source != "" {
		name = o.Source + ": " + name
	}
	err := edit(o)
	if o.Node == nil {
		o.found.log = append(o.found.log, fmt.Sprintf("%s: %s deleted it", name, by))
		return err
	}
	for _, path := range yamledit.Changes(before, o.Node) {
		o.found.log = append(o.found.log, fmt.Sprintf("%s: %s changed %s", name, by, path))
	}
	return err
}

func (o *object) warn(at *yamledit.Node, msg string) {
	o.found.log = append(o.found.log, "warning: "+o.Errorf(at, "%s", msg).Error())
}

// report writes the log in stream order, and fails for a patch that found no object.
func (r *run) report() error {
	var log strings.Builder
	for _, found := range r.found {
		for _, line := range found.log {
			log.WriteString("helm-stamp: " + line + "\n")
		}
	}
	var err error
	for i, rule := range r.rules {
		if r.matched[i].Load() {
			if r.options.Explain && !r.changed[i].Load() {
				log.WriteString("helm-stamp: " + rule.name + " matched nothing that it changes\n")
			}
			continue
		}
		if r.options.Explain {
			log.WriteString("helm-stamp: " + rule.name + " matched nothing\n")
		}
		if err == nil && rule.patches && !rule.optional && !r.forCRDs && rule.maySelect(match.Class{Release: r.options.Release}) {
			err = fmt.Errorf("%s: the patch matches no object; set `optional: true`, or name its `release` under match if it is meant for another one", rule.name)
		}
	}
	if log.Len() > 0 {
		_, _ = fmt.Fprint(r.options.Log, log.String()) // a lost warning is no reason to fail a deploy
	}
	return err
}
