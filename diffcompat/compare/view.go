package compare

import (
	"maps"

	"github.com/helm-stamp/helm-stamp/diffcompat/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// view is all that a report may show of a pair. Masking is done by then, so no
// format can forget it.
type view struct {
	before, after *node
	lines         diff
}

func (o Options) show(p pair) (v view, err error) {
	before, after := o.values(p)
	v = view{before: withEmptiesOf(before, after), after: after}
	masked := !o.ShowSecrets && !o.ShowSecretsDecoded
	hidden := map[*node]bool{}
	for _, r := range [...]*resource.Resource{p.deployed, p.next} {
		if r != nil && masked {
			maps.Copy(hidden, hiddenLeaves(r))
		}
	}
	if isSecret(p.subject().Kind) && (masked || o.ShowSecretsDecoded) {
		return o.showSecret(p, v, hidden)
	}
	v.before, v.after = deployedSide.conceal(v.before, v.after, hidden), nextSide.conceal(v.after, v.before, hidden)

	switch {
	case o.Normalize:
		v.lines, err = diffWith(v.before, v.after, func(n *node) (string, error) { return marshal(n, sortAll) })
	case p.deployed == nil || p.next == nil:
		v.lines, err = diffWith(v.before, v.after, layoutOf(p.subject()))
	default:
		v.lines, err = diffInLayout(p, before, v, len(hidden) == 0)
	}
	if err == nil && v.lines.edits() == 0 {
		// The change is in white space that was trimmed from the end.
		v.lines = diffText(string(yamledit.Encode(v.before)), string(yamledit.Encode(v.after)))
	}
	return v, err
}

// showSecret builds both sides from values alone, so that no comment gets through.
func (o Options) showSecret(p pair, v view, hidden map[*node]bool) (view, error) {
	header := ""
	named := p.next
	if named == nil {
		named = p.deployed
	}
	if named.Source != "" && !named.InList() && !o.Normalize {
		header = manifest.SourcePrefix + named.Source + "\n"
	}
	render := func(s side, own, other secret) (*node, string, error) {
		if own.rest == nil {
			return nil, "", nil
		}
		n := s.layOut(own, other, hidden, o.ShowSecretsDecoded)
		if own.err != nil {
			return n, "Error parsing " + s.name + " secret: error unmarshaling JSON: while decoding JSON: " + own.err.Error(), nil
		}
		text, err := marshal(n, sortBelowTop)
		return n, header + text, err
	}
	old, next := readSecret(v.before), readSecret(v.after)
	before, beforeText, err := render(deployedSide, old, next)
	if err != nil {
		return view{}, err
	}
	after, afterText, err := render(nextSide, next, old)
	return view{before, after, diffText(beforeText, afterText)}, err
}
