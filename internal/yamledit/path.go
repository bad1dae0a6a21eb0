package yamledit

import (
	"errors"
	"fmt"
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
	rest = strings.TrimPrefix(s, ".")
	for {
		var next segment
		if strings.HasPrefix(rest, "[") {
			next, rest, err = cutBracket(rest)
		} else {
			next, rest, err = cutBare(rest)
		}
		path = append(path, next)
		switch {
		case err != nil:
		case len(path) > maxSegments:
			err = fmt.Errorf("it has more than %d parts", maxSegments)
		case rest == "" || rest[0] == '=':
			return path, rest, nil
		case rest[0] == '.':
			rest = rest[1:]
		case rest[0] != '[':
			err = errors.New(`"]" must be followed by "." or "["`)
		}
		if err != nil {
			name, _, _ := strings.Cut(s, "=") // the value may be secret
			return nil, "", fmt.Errorf("malformed path %q: %w", name, err)
		}
	}
}

func cutBare(s string) (segment, string, error) {
	end, kind := 0, bare
	for ; end < len(s) && strings.IndexByte(".[=", s[end]) < 0; end++ {
		if strings.HasPrefix(s[end:], `\.`) { // as in helm --set
			end, kind = end+1, quoted
		}
	}
	text := strings.ReplaceAll(s[:end], `\.`, ".")
	if text == "" {
		return segment{}, "", errors.New("a key is empty")
	}
	if i := strings.IndexAny(text, "]*{}\"'\\ \t\r\n"); i >= 0 || text == "$" {
		return segment{}, "", fmt.Errorf(`unexpected %q; write a key that holds it as ["key"]`, text[max(i, 0)])
	}
	return segment{text, kind}, s[end:], nil
}

func cutBracket(s string) (segment, string, error) {
	s = s[1:]
	if literal, err := strconv.QuotedPrefix(s); err == nil && s[0] == '"' {
		key, err := strconv.Unquote(literal)
		if rest, closed := strings.CutPrefix(s[len(literal):], "]"); closed {
			return segment{key, quoted}, rest, err
		}
	} else if inner, ok := strings.CutPrefix(s, "'"); ok {
		if key, rest, closed := strings.Cut(inner, "']"); closed {
			return segment{key, quoted}, rest, nil
		}
	} else if digits, rest, closed := strings.Cut(s, "]"); closed {
		if _, ok := (segment{digits, index}).index(); ok {
			return segment{digits, index}, rest, nil
		}
	}
	return segment{}, "", errors.New(`brackets hold an index or a quoted key, as in [0] or ["a.b/c"]`)
}

func (s segment) index() (int, bool) {
	i, err := strconv.ParseUint(s.text, 10, 31)
	return int(i), err == nil && s.kind != quoted
}

// Key returns p followed by one whole key.
func (p Path) Key(key string) Path {
	kind := quoted
	if s, rest, err := cutBare(key); err == nil && rest == "" && s.kind == bare && !strings.ContainsFunc(key, needsEscape) {
		kind = bare
	}
	return append(p[:len(p):len(p)], segment{key, kind})
}

// Index returns p followed by a list index.
func (p Path) Index(i int) Path {
	return append(p[:len(p):len(p)], segment{strconv.Itoa(i), index})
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
