package compare

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// MaskFindings takes out of the refusals and warnings the values that
// [Options.Mask] names in stream. The server quotes a value that it refuses.
func (r *Result) MaskFindings(stream []byte) error {
	if len(r.options.Mask) == 0 || !slices.ContainsFunc(r.report.Findings, mayQuoteValues) {
		return nil
	}
	values, err := maskedValues(stream, r.options)
	if err != nil {
		return err
	}
	redactor := newRedactor(values)
	for i, finding := range r.report.Findings {
		if mayQuoteValues(finding) {
			r.report.Findings[i].Reason = redactor.Replace(finding.Reason)
		}
	}
	return nil
}

func mayQuoteValues(f Finding) bool { return f.Kind == Refusal || f.Kind == Warning }

func maskedValues(stream []byte, o Options) ([]string, error) {
	c, err := newComparison(o)
	if err != nil {
		return nil, err
	}
	resources, err := objectdiff.ReadAll(stream)
	if err != nil {
		return nil, err
	}
	masked := objectdiff.Hidden{}
	for _, r := range resources {
		paths, err := c.comparer.Paths(c.masks, r)
		if err != nil {
			return nil, err
		}
		masked.AddMasked(r.Written(), paths)
	}
	var values []string
	for value := range masked {
		values = append(values, yamledit.Text(value))
	}
	return values, nil
}

// newRedactor hides a long value anywhere. A short one may be a common word, so it is hidden only where it is quoted.
func newRedactor(values []string) *strings.Replacer {
	const (
		redacted = "[redacted]"
		long     = 8
	)
	// A value may hold another, and the first that matches wins.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if value == "" {
			continue
		}
		asJSON, _ := json.Marshal(value)
		for _, quoted := range []string{strconv.Quote(value), string(asJSON), "'" + value + "'"} {
			pairs = append(pairs, quoted, redacted)
		}
		// The server does not quote a number.
		pairs = append(pairs, "value: "+value+":", "value: "+redacted+":")
		if len(value) >= long {
			pairs = append(pairs, value, redacted)
		}
	}
	return strings.NewReplacer(pairs...)
}
