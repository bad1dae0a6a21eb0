package helm4fix

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// isFragileFold reports whether n is a folded scalar with a more-indented line.
func isFragileFold(n *yamledit.Node) bool {
	text := "\n" + n.Value
	return n.Style&yaml.FoldedStyle != 0 && (strings.Contains(text, "\n ") || strings.Contains(text, "\n\t"))
}

// mendText gives the string n the line breaks of plain, a block scalar.
func (m mender) mendText(n, plain *yamledit.Node) (mended string, sure bool) {
	text := yamledit.Text(n)
	// In a folded scalar that starts with a blank, line breaks also turn into spaces.
	refolded := strings.TrimLeft(plain.Value, "\n") != strings.TrimLeft(plain.Value, "\n \t")
	switch {
	case n.Style == 0: // it was never a block scalar
		return text, true
	case strings.ReplaceAll(text, "\n", "") == strings.ReplaceAll(plain.Value, "\n", ""),
		refolded && slices.Equal(strings.Fields(text), strings.Fields(plain.Value)):
		return plain.Value, true
	case isFragileFold(n):
		return refold(text, plain.Value)
	case n == m.last:
		mended = strings.TrimRight(text, "\n") + plain.Value[len(strings.TrimRight(plain.Value, "\n")):]
		return mended, mended == text || plain == m.plainLast
	}
	return text, true
}

// refold puts the lines of text where plain has its own, if they are indented alike.
func refold(text, plain string) (refolded string, sure bool) {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	out := strings.Split(plain, "\n")
	for i, line := range out {
		if line == "" {
			continue
		}
		if len(lines) == 0 || isIndented(lines[0]) != isIndented(line) {
			return "", false
		}
		out[i], lines = lines[0], lines[1:]
	}
	return strings.Join(out, "\n"), len(lines) == 0
}

func isIndented(line string) bool { return line[0] == ' ' || line[0] == '\t' }

// lastScalar passes over the annotation that Helm 4 may have put after it.
func lastScalar(n *yamledit.Node) *yamledit.Node {
	for _, e := range slices.Backward(yamledit.Entries(n)) {
		if last := lastScalar(e.Value); last != nil && e.Name != manifest.FilenameAnnotation {
			return last
		}
	}
	if items := yamledit.Items(n); len(items) > 0 {
		return lastScalar(items[len(items)-1])
	}
	if len(yamledit.Entries(n)) > 0 {
		return nil
	}
	return yamledit.Resolve(n)
}
