package compare

import (
	"bytes"
	"fmt"
)

// ANSI colours.
const (
	red    = "31"
	green  = "32"
	yellow = "33"
	blue   = "94"
)

func (f Format) paint(color, text string) string {
	if !f.Color {
		return text
	}
	return "\x1b[0;" + color + "m" + text + "\x1b[0m"
}

// wording returns how the diff and simple outputs announce an action.
func (a action) wording() (color, diff, simple string) {
	switch a {
	case add:
		return green, "has been added:", "to be added."
	case remove:
		return red, "has been removed:", "to be removed."
	case modify:
		return yellow, "has changed:", "to be changed."
	}
	const empty = "has changed, but diff is empty after suppression."
	return blue, empty, empty
}

func (f Format) writeSimple(out *bytes.Buffer, items []item) error {
	count := map[action]int{}
	for _, it := range items {
		color, _, words := it.shownAs.wording()
		fmt.Fprintln(out, f.paint(color, it.key.String()+" "+words))
		count[it.shownAs]++
	}
	fmt.Fprintf(out, "Plan: %d to add, %d to change, %d to destroy, 0 to change ownership.\n", count[add], count[modify], count[remove])
	return nil
}

func (f Format) writeDiff(out *bytes.Buffer, items []item) error {
	for _, it := range items {
		color, words, _ := it.shownAs.wording()
		fmt.Fprintln(out, f.paint(color, it.key.String()+" "+words))
		if it.kindSuppressed {
			out.WriteString(f.paint(yellow, "+ Changes suppressed on sensitive content of type "+it.key.Kind+"\n"))
		} else {
			f.writeLines(out, it.shownLines)
		}
	}
	return nil
}

func (f Format) writeLines(out *bytes.Buffer, d diff) {
	distance := d.distances()
	isShown := func(i int) bool { return f.Context < 0 || distance[i] <= f.Context }
	for i, l := range d {
		switch {
		case !isShown(i) && i > 0 && !isShown(i-1):
			continue
		case !isShown(i):
			out.WriteString("...")
		case l.mark == deleted:
			out.WriteString(f.paint(red, "- "+l.text))
		case l.mark == inserted:
			out.WriteString(f.paint(green, "+ "+l.text))
		case l.text != "":
			out.WriteString("  " + l.text)
		}
		out.WriteByte('\n')
	}
}

// distances says how far each line is from the nearest edit.
func (d diff) distances() []int {
	distance := make([]int, len(d))
	since := len(d)
	for i, l := range d {
		if since++; l.mark != kept {
			since = 0
		}
		distance[i] = since
	}
	for i := len(d) - 2; i >= 0; i-- {
		distance[i] = min(distance[i], distance[i+1]+1)
	}
	return distance
}
