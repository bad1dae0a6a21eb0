package compare

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// Format says how a [Result] is written.
type Format struct {
	// Output is diff, simple, json, structured or template. Empty means diff.
	Output string
	// Template is the text/template for the template output, which without
	// one is json. It runs on a list of [Entry], and `last INDEX LIST` reports
	// whether an index is the last.
	Template string
	// Context is how many lines the diff output shows around a change.
	// A negative number shows all.
	Context int
	// Color adds ANSI colours to the diff and simple outputs.
	Color bool
}

// Validate reports an unknown output, or a template that does not parse.
func (f Format) Validate() error {
	_, err := f.writer()
	return err
}

// Write writes the report to w, or nothing if it cannot be made.
func (r *Result) Write(w io.Writer, f Format) error {
	write, err := f.writer()
	if err != nil {
		return err
	}
	items := make([]item, len(r.changes))
	for i, c := range r.changes {
		items[i] = r.options.suppress(c)
	}
	var out bytes.Buffer
	if err := write(&out, items); err != nil {
		return err
	}
	_, err = out.WriteTo(w)
	return err
}

type writer func(out *bytes.Buffer, items []item) error

func (f Format) writer() (writer, error) {
	switch f.Output {
	case "", "diff":
		return f.writeDiff, nil
	case "simple":
		return f.writeSimple, nil
	case "json":
		return writeJSON, nil
	case "structured":
		return writeStructured, nil
	case "template":
		return templateWriter(f.Template)
	}
	return nil, fmt.Errorf("unknown output %q; it must be diff, simple, json, structured or template", f.Output)
}

// action is what an upgrade does to an object, in helm-diff's words.
type action string

const (
	add              action = "ADD"
	remove           action = "REMOVE"
	modify           action = "MODIFY"
	modifySuppressed action = "MODIFY_SUPPRESSED"
)

func (p pair) action() action {
	switch {
	case p.deployed == nil:
		return add
	case p.next == nil:
		return remove
	}
	return modify
}

// item is a change after suppression.
type item struct {
	change
	shownAs        action
	shownLines     diff
	kindSuppressed bool
}

func (o Options) suppress(c change) item {
	it := item{change: c, shownAs: c.action(), shownLines: c.view.lines, kindSuppressed: slices.Contains(o.SuppressKinds, c.key.Kind)}
	if len(o.SuppressLines) == 0 {
		return it
	}
	it.shownLines = slices.DeleteFunc(slices.Clone(it.shownLines), func(l line) bool {
		return slices.ContainsFunc(o.SuppressLines, func(re *regexp.Regexp) bool { return re.MatchString(l.text) })
	})
	if it.shownLines.edits() == 0 {
		if it.shownLines = nil; it.shownAs == modify {
			it.shownAs = modifySuppressed
		}
	}
	return it
}
