package diff

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/safefile"
)

// Reporter writes the outcome of a diff.
type Reporter struct {
	Format compare.Format
	// Strict makes every refusal an error.
	Strict bool
	// File, if set, also gets the outcome as Markdown, at its end.
	File string
	// Explains puts what the rules have logged into the Markdown.
	Explains bool
	// Log also gets the findings that Format has no place for.
	Log *Log
}

// Report returns the text to print for outcome, or for the diff that failed with diffErr.
func (r Reporter) Report(outcome Outcome, diffErr error) ([]byte, error) {
	if err := r.Record(outcome, diffErr); err != nil {
		return nil, err
	}
	format := r.Format
	format.Explain = r.explanation()
	if !format.ShowsFindings() {
		r.logFindings(outcome)
	}
	var text bytes.Buffer
	err := outcome.Write(&text, format)
	return text.Bytes(), err
}

// Record appends to File, and returns the error that ends the diff: diffErr, or the cluster's refusals.
func (r Reporter) Record(outcome Outcome, diffErr error) error {
	if diffErr != nil {
		return errors.Join(diffErr, r.appendFailure(diffErr))
	}
	return errors.Join(refusalError(outcome.Findings(), r.Strict), r.appendToFile(outcome.Result))
}

func (r Reporter) explanation() []string {
	if !r.Explains {
		return nil
	}
	return r.Log.lines()
}

// logFindings writes each finding to Log.
func (r Reporter) logFindings(outcome Outcome) {
	for _, finding := range outcome.Findings() {
		_, _ = fmt.Fprintf(r.Log, "helm-stamp: %s\n", finding)
	}
}

// refusalError lists all refusals, if one of them ends the diff. The warnings
// follow, because no report will show them, and one may give the cause.
func refusalError(findings []compare.Finding, strict bool) error {
	var refusals, others []string
	ends := false
	for _, finding := range findings {
		if finding.Kind != compare.Refusal {
			others = append(others, finding.String())
			continue
		}
		refusals = append(refusals, finding.String())
		ends = ends || finding.Fatal || strict
	}
	if !ends {
		return nil
	}
	return fmt.Errorf("the cluster would refuse this deploy:\n  %s", strings.Join(append(refusals, others...), "\n  "))
}

// appendFailure keeps a release whose diff failed from passing for an unchanged one.
func (r Reporter) appendFailure(diffErr error) error {
	result, err := compare.Streams(nil, nil, compare.Options{})
	if err != nil {
		return err
	}
	result.Add(compare.Finding{Kind: compare.Failure, Reason: diffErr.Error()})
	return r.appendToFile(result)
}

// appendToFile writes under a lock and at once, so that parallel diffs never
// interleave, and each knows how much room is left.
func (r Reporter) appendToFile(result *compare.Result) (err error) {
	if r.File == "" {
		return nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("HELM_STAMP_REPORT: %w", err)
		}
	}()
	defer safefile.Lock(r.File)()
	file, err := os.OpenFile(r.File, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	format := compare.Format{Output: "markdown", Context: r.Format.Context, Title: r.Format.Title, Explain: r.explanation()}
	switch {
	case !safefile.CanLock: // another diff may be writing, so what is there must stay
		format.MaxBytes = compare.MarkdownBudget(int(info.Size()))
	case info.Mode().IsRegular() && info.Size() > 0:
		return addToPage(file, result, format)
	}
	return result.Write(file, format)
}

// addToPage appends a report to file, and shortens the earlier ones if it needs their room.
func addToPage(file *os.File, result *compare.Result, format compare.Format) error {
	earlier, err := os.ReadFile(file.Name())
	if err != nil {
		return err
	}
	page := result.AppendMarkdown(string(earlier), format)
	toWrite, keepsEarlier := strings.CutPrefix(page, string(earlier))
	if !keepsEarlier {
		// Not a new file: CI may have mounted this one, or hold it open.
		if err := file.Truncate(0); err != nil {
			return err
		}
	}
	_, err = file.WriteString(toWrite)
	return err
}
