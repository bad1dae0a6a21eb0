package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Refusals is all that the guards of one run refuse, in the order of the stream.
type Refusals []*Error

// Error gives each refusal a line.
func (r Refusals) Error() string {
	if len(r) == 1 {
		return r[0].Error()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%d refusals:", len(r))
	for _, refusal := range r {
		text.WriteString("\n  " + refusal.Error())
	}
	return text.String()
}

// Unwrap lets [errors.As] find the first refusal.
func (r Refusals) Unwrap() []error {
	errs := make([]error, len(r))
	for i, refusal := range r {
		errs[i] = refusal
	}
	return errs
}

// refuse fails the run at its end, so that one run reports every refusal.
func (o *object) refuse(at *yamledit.Node, reason string) {
	o.addRefusal(o.Errorf(at, "%s; refused by %s", reason, o.rule.name), isTest(o.Object))
}

func (o *object) addRefusal(err error, isTest bool) {
	if isTest && o.run.kind == hookStream {
		o.found.log = append(o.found.log, "warning: "+err.Error())
		return
	}
	refusal, _ := errors.AsType[*Error](err) // Object.Errorf makes no other kind
	o.found.refusals = append(o.found.refusals, refusal)
}

func (o *object) warn(at *yamledit.Node, msg string) {
	line := "warning: " + o.Errorf(at, "%s", msg).Error()
	if len(o.found.log) == 0 || o.found.log[len(o.found.log)-1] != line { // several rules may have one reason
		o.found.log = append(o.found.log, line)
	}
}

// note adds a line about subject, which is o or what o was, to the explanation.
func (o *object) note(subject *manifest.Object, format string, args ...any) {
	if !o.run.explain || o.run.kind == hookStream {
		return
	}
	line := subject.String() + ": " + fmt.Sprintf(format, args...)
	if subject.Source != "" {
		line = subject.Source + ": " + line
	}
	o.found.log = append(o.found.log, line)
}

// explained runs one edit. It explains by field and never by value, which may be secret.
func (o *object) explained(by string, edit func(*object) error) error {
	if !o.run.explain {
		return edit(o)
	}
	before := *o.Object
	if err := edit(o); err != nil {
		return err
	}
	if o.Node == nil {
		o.note(&before, "%s deleted it", by)
		return nil
	}
	for _, path := range yamledit.Changes(before.Node, o.Node) {
		o.note(&before, "%s changed %s", by, path)
	}
	return nil
}

// report writes the log, and fails for each refusal or for a patch that found no object.
func (r *run) report() error {
	warnings, missedTarget := r.checkTargets()
	r.writeLog(append(r.summary(), warnings...))
	return cmp.Or(r.refusals(), missedTarget)
}

// summary explains the rules that left no other trace.
func (r *run) summary() []string {
	if !r.explain || r.kind != releaseStream {
		return nil
	}
	var lines []string
	refusedNothing := r.refusals() == nil
	for i, rule := range r.rules {
		matched, changed := r.outcomes[i].matched.Load(), r.outcomes[i].changed.Load()
		switch {
		case rule.hasStage(guardStage) && refusedNothing:
			lines = append(lines, rule.name+" refused nothing")
		case changed || matched && rule.hasStage(guardStage):
		case matched:
			lines = append(lines, rule.name+" matched nothing that it changes")
		default:
			lines = append(lines, rule.name+" matched nothing")
		}
	}
	return lines
}

func (r *run) refusals() error {
	var all Refusals
	for _, found := range r.found {
		all = append(all, found.refusals...)
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

// writeLog writes the lines of each document in stream order, and then last.
func (r *run) writeLog(last []string) {
	var lines []string
	for _, found := range r.found {
		lines = append(lines, found.log...)
	}
	var text strings.Builder
	for _, line := range append(lines, last...) {
		text.WriteString("helm-stamp: " + line + "\n")
	}
	if text.Len() > 0 {
		_, _ = io.WriteString(r.log, text.String()) // a lost warning is no reason to fail a deploy
	}
}
