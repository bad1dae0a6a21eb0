package compare

import (
	"crypto/rand"
	"strconv"
	"strings"
	"unicode"

	"github.com/helm-stamp/helm-stamp/internal/linediff"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// longString is how many lines make a quoted string hard to read on one.
const longString = 10

// unfolder shows strings line by line, whatever their style and even if no
// block scalar could hold them. A token keeps the place of each while the
// object is written.
type unfolder struct {
	token   string
	strings []string
}

// diffUnfolded compares with each changed multi-line string written as a
// literal block. It returns nil if there is none.
func diffUnfolded(before, after *node, write layout) (linediff.Diff, error) {
	u := unfolder{token: "x" + rand.Text()}
	replace := func(leaf, other *node) *node {
		if !isChangedText(leaf, other) {
			return leaf
		}
		u.strings = append(u.strings, yamledit.Text(leaf))
		return yamledit.NewStyled(u.token+strconv.Itoa(len(u.strings)-1)+u.token, 0)
	}
	before, after = mapLeaves(before, after, replace), mapLeaves(after, before, replace)
	if len(u.strings) == 0 {
		return nil, nil
	}
	return diffWith(before, after, func(n *node) (string, error) {
		text, err := write(n)
		return u.expand(text), err
	})
}

// isChangedText reports whether a and b are different strings, and one has many lines.
func isChangedText(a, b *node) bool {
	if yamledit.TypeOf(a) != yamledit.String || yamledit.TypeOf(b) != yamledit.String {
		return false
	}
	return !yamledit.Equal(a, b) && (isMultiline(a) || isMultiline(b))
}

func isMultiline(n *node) bool {
	return yamledit.IsBlock(n) || strings.Count(yamledit.Text(n), "\n") >= longString
}

// expand puts each string back, as a literal block below the line that holds its token.
func (u *unfolder) expand(text string) string {
	var out []string
	for line := range strings.SplitSeq(text, "\n") {
		indent := strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " -")))
		if !strings.HasPrefix(line[len(indent):], u.token) { // below its key, not its dash
			indent += "  "
		}
		var body []string
		parts := strings.Split(line, u.token)
		for i := 1; i < len(parts); i += 2 {
			index, _ := strconv.Atoi(parts[i])
			parts[i] = literalHeader(u.strings[index])
			body = append(body, literalLines(u.strings[index], indent)...)
		}
		out = append(out, strings.Join(parts, ""))
		out = append(out, body...)
	}
	return strings.Join(out, "\n")
}

func literalHeader(s string) string {
	switch {
	case strings.HasSuffix(s, "\n\n"):
		return "|+"
	case strings.HasSuffix(s, "\n"):
		return "|"
	}
	return "|-"
}

func literalLines(s, indent string) []string {
	lines := strings.Split(strings.TrimSuffix(s, "\n"), "\n")
	for i, line := range lines {
		if strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			line = strconv.Quote(line) // a terminal would hide it, or obey it
		}
		if line != "" {
			lines[i] = indent + line
		}
	}
	return lines
}
