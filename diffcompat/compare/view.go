package compare

import (
	"github.com/helm-stamp/helm-stamp/diffcompat/internal/report"
	"github.com/helm-stamp/helm-stamp/internal/linediff"
	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// view is all that a report may show of a pair.
type view struct {
	before, after *node
	lines         linediff.Diff
}

func (c *comparison) masksSecrets() bool { return !c.ShowSecrets && !c.ShowSecretsDecoded }

func (c *comparison) show(p pair) (view, error) {
	before := objectdiff.WithEmptiesOf(p.Before, p.After)
	isSecret := objectdiff.IsSecret(p.Subject().Kind) && objectdiff.IsSecret(p.Latest().Kind)
	if isSecret && (c.masksSecrets() || c.ShowSecretsDecoded) {
		return c.showSecret(p, before)
	}
	v := view{before: before, after: p.After}
	if c.veil.covers(p) {
		v.before = c.deployedSide().conceal(before, p.After)
		v.after = c.nextSide().conceal(p.After, before)
	}
	lines, err := c.linesOf(p, v)
	if err != nil {
		return view{}, err
	}
	v.lines = lines
	if lines.Edits() == 0 {
		// The change is in white space that was trimmed from the end.
		v.lines, err = diffWith(v.before, v.after, c.untrimmed(p))
	}
	return v, err
}

func (c *comparison) linesOf(p pair, v view) (linediff.Diff, error) {
	write := layoutOf(p.Latest())
	isSensitive := c.veil.isSensitive(p)
	if isSensitive {
		write = valuesOf(p.Latest(), report.SortNone)
	}
	switch {
	case c.Normalize:
		return diffWith(v.before, v.after, normalized)
	case p.Deployed == nil || p.Next == nil:
		return diffWith(v.before, v.after, write)
	case isSensitive:
		return diffInLayout(v, write, "")
	}
	deployedText, err := layoutOf(p.Deployed)(objectdiff.WithEmptiesOf(v.before, p.Before))
	if err != nil {
		return nil, err
	}
	return diffInLayout(v, write, deployedText)
}

func (c *comparison) untrimmed(p pair) layout {
	if c.veil.isSensitive(p) {
		return normalized
	}
	return func(n *node) (string, error) { return string(yamledit.Encode(n)), nil }
}

func (c *comparison) showSecret(p pair, before *node) (view, error) {
	write := valuesOf(p.Latest(), report.SortBelowTop)
	if c.Normalize {
		write = func(n *node) (string, error) { return report.Marshal(n, report.SortBelowTop) }
	}
	render := func(s side, own, other objectdiff.Secret) (*node, string, error) {
		if own.Rest == nil {
			return nil, "", nil
		}
		n := s.layOut(own, other, c.ShowSecretsDecoded)
		if own.Err != nil {
			return n, "Error parsing " + s.name + " secret: error unmarshaling JSON: while decoding JSON: " + own.Err.Error(), nil
		}
		text, err := write(n)
		return n, text, err
	}
	old, next := objectdiff.ReadSecret(before), objectdiff.ReadSecret(p.After)
	before, beforeText, err := render(c.deployedSide(), old, next)
	if err != nil {
		return view{}, err
	}
	after, afterText, err := render(c.nextSide(), next, old)
	return view{before: before, after: after, lines: linediff.Texts(beforeText, afterText)}, err
}
