package compare

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/report"
)

// MaxMarkdown is the most that GitHub takes in a comment.
const MaxMarkdown = 65536

// Format says how a [Result] is written.
type Format struct {
	// Output is diff, simple, json, structured, template or markdown. Empty means diff.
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

	// Title heads the Markdown. By default it is the namespace and the release.
	Title string
	// MaxBytes bounds the Markdown, but for its title and counts. Zero means [MaxMarkdown].
	MaxBytes int
	// Explain is lines that the Markdown holds in a collapsed section.
	Explain []string
}

// Entry is one changed object, as the json and template outputs see it. Its
// fields are Namespace, Name, Kind, API and Change. Change is an [Action], or
// MODIFY_SUPPRESSED if every changed line is suppressed.
type Entry = report.Entry

// AppendMarkdown returns page, which holds earlier reports, followed by this one.
// If the whole would exceed [Format.MaxBytes], the largest reports are cut to one
// size, and each says what it left out. Any other text in page stays as it is.
func (r *Result) AppendMarkdown(page string, f Format) string {
	all := r.report
	all.Items = r.items()
	return r.markdown(f).Append(page, &all)
}

// MarkdownBudget returns the [Format.MaxBytes] for a report that follows used
// bytes which cannot be rewritten. It leaves room for however many follow: each
// takes a third of what is left, and a reserve holds the counts of those that get no more.
func MarkdownBudget(used int) int {
	const reserve = 12 << 10
	return max((MaxMarkdown-reserve-used)/3, 1)
}

// Validate reports an unknown output, or a template that does not parse.
func (f Format) Validate() error {
	if !f.ShowsFindings() && !slices.Contains([]string{"json", "structured", "template"}, f.Output) {
		return fmt.Errorf("unknown output %q; it must be diff, simple, json, structured, template or markdown", f.Output)
	}
	if f.Output != "template" {
		return nil
	}
	_, err := report.ParseTemplate(f.Template)
	return err
}

// ShowsFindings reports whether the output holds [Result.Findings]. Those that programs read do not.
func (f Format) ShowsFindings() bool {
	return slices.Contains([]string{"", "diff", "simple", "markdown"}, f.Output)
}

// Write writes the report to w, or nothing if it cannot be made.
func (r *Result) Write(w io.Writer, f Format) error {
	if err := f.Validate(); err != nil {
		return err
	}
	var out bytes.Buffer
	if err := r.format(&out, f); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

func (r *Result) format(out *bytes.Buffer, f Format) error {
	all := r.report
	all.Items = r.items()
	text := report.Text{Context: f.Context, Color: f.Color}
	switch {
	case f.Output == "structured":
		return all.Structured(out)
	case f.Output == "template" && f.Template != "":
		return all.Template(out, f.Template)
	case f.Output == "template" || f.Output == "json":
		return all.JSON(out)
	case f.Output == "markdown":
		r.markdown(f).Write(out, &all)
	case f.Output == "simple":
		text.Simple(out, &all)
	default:
		text.Diff(out, &all)
	}
	return nil
}

func (r *Result) markdown(f Format) report.Markdown {
	title := f.Title
	if title == "" && r.options.Release != "" {
		title = strings.TrimPrefix(r.options.Namespace+"/"+r.options.Release, "/")
	}
	return report.Markdown{
		Title:     title,
		Namespace: r.options.Namespace,
		MaxBytes:  cmp.Or(f.MaxBytes, MaxMarkdown),
		Explain:   f.Explain,
	}
}
