package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
)

// report logs each figure as it comes, and gathers them into Markdown tables.
type report struct {
	out, log io.Writer
	table    table
	// figures counts the comparisons that succeeded.
	figures, failures int
}

func (r *report) begin() {
	fmt.Fprintf(r.out, "Measured on %s/%s with %d cores.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
}

// add reports a comparison. theirs is nil if helm-stamp ran alone.
func (r *report) add(c comparison, ours, theirs *timing) {
	err := ours.err
	if theirs != nil {
		err = errors.Join(err, theirs.err)
	}
	if err != nil {
		r.failure(c.title(), err)
		r.table.add(c.row, c.column, "failed")
		return
	}

	ourMedian := median(ours.samples)
	cell := formatTime(ourMedian.elapsed)
	detail := ourMedian.String()
	if theirs != nil {
		theirMedian := median(theirs.samples)
		cell = c.show(ourMedian, theirMedian)
		detail += " against " + theirMedian.String()
	}
	r.figures++
	r.table.add(c.row, c.column, cell)
	fmt.Fprintf(r.log, "%s: %s\n    %s; runs: %d\n", c.title(), cell, detail, len(ours.samples))
}

func (r *report) failure(title string, err error) {
	r.failures++
	fmt.Fprintf(r.log, "FAILED %s: %v\n", title, err)
}

// printTable prints the figures so far under a heading, and starts a new table.
func (r *report) printTable(heading string) {
	if len(r.table.rows) > 0 {
		fmt.Fprintf(r.out, "\n## %s\n\n%s", heading, r.table.markdown())
	}
	r.table = table{}
}

func (r *report) end() error {
	if r.failures > 0 {
		return fmt.Errorf("cases that failed: %d", r.failures)
	}
	if r.figures == 0 {
		return errors.New("--only and --skip leave no case to run")
	}
	return nil
}

// table keeps its rows and columns in the order in which they first came.
type table struct {
	rows, columns []string
	// cells have one figure for each Helm.
	cells map[position][]string
}

type position struct{ row, column string }

func (t *table) add(row, column, text string) {
	if t.cells == nil {
		t.cells = map[position][]string{}
	}
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	at := position{row: row, column: column}
	t.cells[at] = append(t.cells[at], text)
}

func (t *table) markdown() string {
	text := markdownRow("", t.columns)
	text += markdownRow("---", slices.Repeat([]string{"---"}, len(t.columns)))
	for _, row := range t.rows {
		var cells []string
		for _, column := range t.columns {
			figures := t.cells[position{row: row, column: column}]
			cells = append(cells, strings.Join(figures, " / "))
		}
		text += markdownRow(row, cells)
	}
	return text
}

func markdownRow(first string, rest []string) string {
	text := "|"
	for _, cell := range slices.Concat([]string{first}, rest) {
		text += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return text + "\n"
}
