package fieldpath

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const maxSteps = 256

// Parse reads a path, with or without a leading dot.
func Parse(text string) (Path, error) {
	path, err := parse(strings.TrimPrefix(text, "."))
	if err != nil {
		return nil, fmt.Errorf("malformed path %q: %w", text, err)
	}
	return path, nil
}

func parse(rest string) (Path, error) {
	if strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, "$.") {
		return nil, errors.New("start with the first key and put dots between keys, as in spec.replicas")
	}
	var path Path
	for len(path) < maxSteps {
		next, after, err := cutStep(rest)
		if err != nil {
			return nil, err
		}
		path = append(path, next)
		if after == "" {
			return path, nil
		}
		if after[0] != '.' && after[0] != '[' {
			return nil, errors.New(`"]" must be followed by "." or "["`)
		}
		rest = strings.TrimPrefix(after, ".")
	}
	return nil, fmt.Errorf("it has more than %d parts", maxSteps)
}

func cutStep(text string) (step, string, error) {
	inside, isBracket := strings.CutPrefix(text, "[")
	if !isBracket {
		return cutBareKey(text)
	}
	s, rest, ok := cutSelector(inside)
	rest, closed := strings.CutPrefix(rest, "]")
	if !ok || !closed {
		return step{}, "", errors.New(`brackets must be like [*], [0], ["a.b/c"] or [name=app]`)
	}
	return s, rest, nil
}

func cutBareKey(text string) (step, string, error) {
	key, rest := cutBefore(text, ".[")
	if key == "" {
		return step{}, "", errors.New("a key is empty")
	}
	if i := strings.IndexAny(key, "]{},=\"'\\ \t\r\n"); i >= 0 {
		return step{}, "", fmt.Errorf(`unexpected %q; write a key that holds it as ["key"]`, key[i])
	}
	if key == "*" {
		return step{kind: everyChild}, rest, nil
	}
	return step{kind: bareKey, pattern: strings.Split(key, "*")}, rest, nil
}

// cutSelector reads what is between brackets.
func cutSelector(text string) (s step, rest string, ok bool) {
	if startsWithQuote(text) {
		key, rest, ok := cutQuoted(text)
		return step{kind: quotedKey, pattern: key}, rest, ok
	}
	word, rest := cutBefore(text, "=]")
	if value, isCondition := strings.CutPrefix(rest, "="); isCondition {
		return cutCondition(word, value)
	}
	if word == "*" {
		return step{kind: everyChild}, rest, true
	}
	index, err := strconv.ParseUint(word, 10, 31)
	return step{kind: itemAt, index: int(index)}, rest, err == nil
}

func cutCondition(field, text string) (s step, rest string, ok bool) {
	s = step{kind: itemWhere, field: field}
	if startsWithQuote(text) {
		s.pattern, rest, ok = cutQuoted(text)
		return s, rest, ok && isPlainWord(field)
	}
	value, rest := cutBefore(text, "]= ")
	s.pattern = strings.Split(value, "*")
	return s, rest, value != "" && isPlainWord(field)
}

func startsWithQuote(text string) bool {
	return strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'")
}

// cutQuoted reads a string with Go's escapes, and \* for a star that is no wildcard.
func cutQuoted(text string) (p pattern, rest string, ok bool) {
	quote := text[0]
	rest = text[1:]
	var literal strings.Builder
	for rest != "" {
		switch {
		case rest[0] == quote:
			return append(p, literal.String()), rest[1:], true
		case rest[0] == '*':
			p = append(p, literal.String())
			literal.Reset()
			rest = rest[1:]
		case strings.HasPrefix(rest, `\*`):
			literal.WriteByte('*')
			rest = rest[2:]
		default:
			char, isRune, tail, err := strconv.UnquoteChar(rest, quote)
			if err != nil {
				return nil, "", false
			}
			if isRune {
				literal.WriteRune(char)
			} else {
				literal.WriteByte(byte(char))
			}
			rest = tail
		}
	}
	return nil, "", false
}

// cutBefore cuts text before the first of chars, or at its end.
func cutBefore(text, chars string) (before, rest string) {
	end := strings.IndexAny(text, chars)
	if end < 0 {
		return text, ""
	}
	return text[:end], text[end:]
}
