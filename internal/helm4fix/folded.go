package helm4fix

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// In a folded scalar, a line break between two unindented lines reads as a
// space, so an encoder must write an extra one there, and only there. Helm 4's
// encoder decides by the scalar's first line instead. If that is unindented, it
// writes an extra break after every unindented line. Otherwise it writes none.
// Both can be undone exactly.

// isFragileFold reports whether n is a folded scalar that the encoder gets wrong.
func isFragileFold(n *node) bool {
	if n.Kind != yaml.ScalarNode || n.Style&yaml.FoldedStyle == 0 {
		return false
	}
	return strings.HasSuffix(n.Value, "\n\n") || slices.ContainsFunc(strings.Split(n.Value, "\n"), isIndented)
}

func isIndented(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
}

// foldsBefore returns the value that each fragile folded scalar in docs had
// before the first pass. It returns none if a scalar shows a sound encoder.
func foldsBefore(docs []*document) map[*node]string {
	values := map[*node]string{}
	for _, doc := range docs {
		for _, n := range foldedScalars(nil, doc.root) {
			lines := doc.lines()
			if lines == nil {
				break
			}
			value, faulty := foldBefore(n.Value, lines[n.Line:])
			if !faulty {
				return nil
			}
			if value != n.Value {
				values[n] = value
			}
		}
	}
	return values
}

func foldedScalars(found []*node, n *node) []*node {
	if n == nil {
		return found
	}
	if isFragileFold(n) {
		return append(found, n)
	}
	for _, child := range n.Content {
		found = foldedScalars(found, child)
	}
	return found
}

// foldBefore undoes the encoder's fault in a scalar that reads as value, given
// the lines below its header. faulty is false if the fault cannot have written them.
func foldBefore(value string, below [][]byte) (before string, faulty bool) {
	content, ending := cutEnding(value)
	if content == "" {
		return value, true
	}
	firstLine := strings.TrimLeft(content, "\n")
	lines, blankLines := scalarLines(below, indentOf([]byte(firstLine)))
	if isIndented(firstLine) {
		return strings.Join(lines, "\n") + ending, true
	}

	var kept []string
	for len(lines) > 1 {
		line := lines[0]
		kept = append(kept, line)
		lines = lines[1:]
		if line == "" || isIndented(line) {
			continue
		}
		if lines[0] != "" {
			return "", false
		}
		lines = lines[1:]
	}
	last := lines[0]
	if ending != "" && !isIndented(last) {
		if blankLines == 0 {
			return "", false
		}
		if len(ending) > 1 {
			ending = ending[1:]
		}
	}
	return strings.Join(append(kept, last), "\n") + ending, true
}

// scalarLines returns the lines of a block scalar without their margin, and
// counts the blank lines after the last. firstIndent is the number of spaces
// that the first line has as part of the value.
func scalarLines(below [][]byte, firstIndent int) (lines []string, blankLines int) {
	margin := -1
	for i, line := range below {
		if len(line) == 0 {
			if i < len(below)-1 { // the last is what follows the final newline
				blankLines++
			}
			continue
		}
		if margin < 0 {
			margin = indentOf(line) - firstIndent
		}
		if indentOf(line) < margin {
			break
		}
		lines = append(lines, make([]string, blankLines)...)
		lines = append(lines, string(line[margin:]))
		blankLines = 0
	}
	return lines, blankLines
}

// cutEnding splits the newlines off the end of text.
func cutEnding(text string) (content, ending string) {
	content = strings.TrimRight(text, "\n")
	return content, text[len(content):]
}

// shapeOf describes the lines of text without their words: which are empty and which indented.
func shapeOf(text string) string {
	var shape strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case line == "":
			shape.WriteByte('_')
		case isIndented(line):
			shape.WriteByte('>')
		default:
			shape.WriteByte('x')
		}
	}
	return shape.String()
}

// newBlock returns text as a scalar that reads the same wherever it stands.
func newBlock(text string) *node {
	if isUnsafeAsBlock(text) {
		return yamledit.NewStyled(text, yaml.DoubleQuotedStyle)
	}
	return yamledit.NewStyled(text, yaml.LiteralStyle)
}

// isUnsafeAsBlock reports whether a block scalar with this text needs |+, whose
// value depends on what follows it, or starts with a tab, which the encoder
// writes as invalid YAML.
func isUnsafeAsBlock(text string) bool {
	return keepsNewlines(text) || strings.HasPrefix(text, "\t")
}
