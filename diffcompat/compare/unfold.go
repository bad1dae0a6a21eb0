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
		return yamledit.NewStyled(u.placeholder(yamledit.Text(leaf)), 0)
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
		indent := u.blockIndent(line)
		var blocks []string
		for {
			before, value, after, found := u.cutPlaceholder(line)
			if !found {
				break
			}
			line = before + literalHeader(value) + after
			blocks = append(blocks, literalLines(value, indent)...)
		}
		out = append(out, line)
		out = append(out, blocks...)
	}
	return strings.Join(out, "\n")
}

// placeholder keeps value, and returns what stands for it: its index between two tokens.
func (u *unfolder) placeholder(value string) string {
	index := len(u.strings)
	u.strings = append(u.strings, value)
	return u.token + strconv.Itoa(index) + u.token
}

// cutPlaceholder cuts line around its first placeholder, and returns the value that it stands for.
func (u *unfolder) cutPlaceholder(line string) (before, value, after string, found bool) {
	before, rest, found := strings.Cut(line, u.token)
	if !found {
		return line, "", "", false
	}
	number, after, _ := strings.Cut(rest, u.token)
	index, _ := strconv.Atoi(number) // placeholder wrote it
	return before, u.strings[index], after, true
}

// blockIndent lines a block up with an item of a list, or puts it one level below a key.
func (u *unfolder) blockIndent(line string) string {
	content := strings.TrimLeft(line, " -")
	indent := strings.Repeat(" ", len(line)-len(content))
	isItem := strings.HasPrefix(content, u.token)
	if isItem {
		return indent
	}
	return indent + "  "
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
