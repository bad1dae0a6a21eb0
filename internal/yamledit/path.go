package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Path names a value: spec.containers[0].image, labels["a.b/c"] or labels.a.b/c.
// Which dots are inside a key is decided by the document.
type Path []segment

type segment struct {
	text string
	kind segmentKind
}

type segmentKind int

const (
	bare   segmentKind = iota // a key, a part of one, or an index
	quoted                    // a whole key
	index
)

const maxSegments = 256

// ParsePath reads a path, with or without a leading dot.
func ParsePath(s string) (Path, error) {
	path, rest, err := CutPath(s)
	if err == nil && rest != "" {
		return nil, fmt.Errorf(`malformed path %q: write a key that holds "=" as ["key"]`, s)
	}
	return path, err
}

// CutPath reads a path up to the end of s or an "=", and returns the rest.
func CutPath(s string) (path Path, rest string, err error) {
	path, rest, err = cutSegments(strings.TrimPrefix(s, "."))
	if err != nil {
		name, _, _ := strings.Cut(s, "=") // the value may be secret
		return nil, "", fmt.Errorf("malformed path %q: %w", name, err)
	}
	return path, rest, nil
}

func cutSegments(s string) (Path, string, error) {
	var path Path
	for len(path) < maxSegments {
		cut := cutBare
		if strings.HasPrefix(s, "[") {
			cut = cutBracket
		}
		next, rest, err := cut(s)
		if err != nil {
			return nil, "", err
		}
		path = append(path, next)
		if rest == "" || rest[0] == '=' {
			return path, rest, nil
		}
		if rest[0] != '.' && rest[0] != '[' {
			return nil, "", errors.New(`"]" must be followed by "." or "["`)
		}
		s = strings.TrimPrefix(rest, ".")
	}
	return nil, "", fmt.Errorf("it has more than %d parts", maxSegments)
}

func cutBare(s string) (segment, string, error) {
	end, kind := 0, bare
	for ; end < len(s) && strings.IndexByte(".[=", s[end]) < 0; end++ {
		if strings.HasPrefix(s[end:], `\.`) { // as in helm --set
			end++
			kind = quoted
		}
	}
	text := strings.ReplaceAll(s[:end], `\.`, ".")
	if text == "" {
		return segment{}, "", errors.New("a key is empty")
	}
	if i := strings.IndexAny(text, "]*{}\"'\\ \t\r\n"); i >= 0 || text == "$" {
		return segment{}, "", fmt.Errorf(`unexpected %q; write a key that holds it as ["key"]`, text[max(i, 0)])
	}
	return segment{text: text, kind: kind}, s[end:], nil
}

func cutBracket(s string) (segment, string, error) {
	inner := s[len("["):]
	next := segment{kind: quoted}
	var rest string
	var ok bool
	switch {
	case strings.HasPrefix(inner, `"`):
		next.text, rest, ok = cutDoubleQuoted(inner)
	case strings.HasPrefix(inner, "'"):
		next.text, rest, ok = strings.Cut(inner[1:], "']")
	default:
		next.kind = index
		next.text, rest, ok = strings.Cut(inner, "]")
		_, isNumber := next.index()
		ok = ok && isNumber
	}
	if !ok {
		return segment{}, "", errors.New(`brackets hold an index or a quoted key, as in [0] or ["a.b/c"]`)
	}
	return next, rest, nil
}

// cutDoubleQuoted reads a Go string and the bracket after it.
func cutDoubleQuoted(s string) (key, rest string, ok bool) {
	literal, err := strconv.QuotedPrefix(s)
	if err != nil {
		return "", "", false
	}
	key, err = strconv.Unquote(literal)
	rest, closed := strings.CutPrefix(s[len(literal):], "]")
	return key, rest, closed && err == nil
}

func (s segment) index() (int, bool) {
	i, err := strconv.ParseUint(s.text, 10, 31)
	return int(i), err == nil && s.kind != quoted
}

// Key returns p followed by one whole key.
func (p Path) Key(key string) Path {
	next, rest, err := cutBare(key)
	if err != nil || rest != "" || next.kind != bare || strings.ContainsFunc(key, needsEscape) {
		next = segment{text: key, kind: quoted}
	}
	return append(slices.Clip(p), next)
}

// Index returns p followed by a list index.
func (p Path) Index(i int) Path {
	return append(slices.Clip(p), segment{text: strconv.Itoa(i), kind: index})
}

func (p Path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s.kind == index:
			b.WriteString("[" + s.text + "]")
		case s.kind == quoted:
			b.WriteString("[" + strconv.Quote(s.text) + "]")
		case i > 0:
			b.WriteString("." + s.text)
		default:
			b.WriteString(s.text)
		}
	}
	return b.String()
}
