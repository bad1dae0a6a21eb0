package report

import (
	"bytes"
	"fmt"

	"github.com/helm-stamp/helm-stamp/internal/linediff"
)

// ANSI colours.
const (
	red     = "31"
	green   = "32"
	yellow  = "33"
	magenta = "35"
	blue    = "94"
)

// Text writes the two formats that are meant for a terminal.
type Text struct {
	// Context is how many lines are shown around a change. A negative number shows all.
	Context int
	Color   bool
}

func (t Text) paint(color, text string) string {
	if !t.Color {
		return text
	}
	return "\x1b[0;" + color + "m" + text + "\x1b[0m"
}

// wording is how the diff and simple formats announce an action.
type wording struct{ color, diff, simple string }

func (a Action) wording() wording {
	switch a {
	case Add:
		return wording{color: green, diff: "has been added:", simple: "to be added."}
	case Remove:
		return wording{color: red, diff: "has been removed:", simple: "to be removed."}
	case Modify:
		return wording{color: yellow, diff: "has changed:", simple: "to be changed."}
	case Adopt:
		return wording{color: magenta, diff: "changed ownership:", simple: "to change ownership."}
	}
	const empty = "has changed, but diff is empty after suppression."
	return wording{color: blue, diff: empty, simple: empty}
}

// Simple writes a line for each object, and the totals.
func (t Text) Simple(out *bytes.Buffer, r *Report) {
	writeRedeploys(out, r)
	count := map[Action]int{}
	for _, item := range r.Items {
		action, _ := r.afterSuppression(item)
		words := action.wording()
		fmt.Fprintln(out, t.paint(words.color, item.title()+" "+words.simple))
		t.writeNotes(out, item)
		count[action]++
	}
	fmt.Fprintf(out, "Plan: %d to add, %d to change, %d to destroy, %d to change ownership.\n",
		count[Add], count[Modify], count[Remove], count[Adopt])
	t.writeFindings(out, r)
}

// Diff writes the changed lines of each object.
func (t Text) Diff(out *bytes.Buffer, r *Report) {
	writeRedeploys(out, r)
	for _, item := range r.Items {
		action, lines := r.afterSuppression(item)
		words := action.wording()
		fmt.Fprintln(out, t.paint(words.color, item.title()+" "+words.diff))
		t.writeNotes(out, item)
		if r.suppressesKind(item) && action != Adopt {
			out.WriteString(t.paint(yellow, "+ Changes suppressed on sensitive content of type "+item.Key.Kind+"\n"))
		} else {
			t.writeLines(out, lines)
		}
	}
	t.writeFindings(out, r)
}

func (t Text) writeLines(out *bytes.Buffer, lines linediff.Diff) {
	if t.Context >= 0 {
		lines = lines.Around(t.Context)
	}
	for _, line := range lines {
		switch {
		case line.Mark == linediff.Gap:
			out.WriteString("...")
		case line.Mark == linediff.Deleted:
			out.WriteString(t.paint(red, "- "+line.Text))
		case line.Mark == linediff.Inserted:
			out.WriteString(t.paint(green, "+ "+line.Text))
		case line.Text != "":
			out.WriteString("  " + line.Text)
		}
		out.WriteByte('\n')
	}
}

func (t Text) writeNotes(out *bytes.Buffer, item Item) {
	if item.Release != "" {
		fmt.Fprintln(out, t.paint(blue, "# release: "+printable(item.Release)))
	}
	for _, note := range item.Notes {
		fmt.Fprintln(out, t.paint(blue, "# "+printable(note)))
	}
}

// writeRedeploys comes first, because it explains a change that may show no object.
func writeRedeploys(out *bytes.Buffer, r *Report) {
	for _, f := range r.Findings {
		if f.Kind == Redeploy {
			fmt.Fprintln(out, f)
		}
	}
}

// writeFindings comes last, where a long diff leaves the reader.
func (t Text) writeFindings(out *bytes.Buffer, r *Report) {
	for _, f := range r.findingsByKind() {
		switch f.Kind {
		case Redeploy:
		case Failure, Refusal:
			fmt.Fprintln(out, t.paint(red, f.String()))
		default:
			fmt.Fprintln(out, t.paint(yellow, f.String()))
		}
	}
}
