package wrapper

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"
)

// safeFields are those of .Release that "helm template" gives as an upgrade does.
var safeFields = []string{"Name", "Namespace", "Service", "IsInstall", "IsUpgrade", "Time"}

// mayUseRevision reports whether a file may read .Release.Revision, which
// "helm template" always gives as 1. It may, unless each use of .Release is known to be safe.
func mayUseRevision(name string, text []byte) bool {
	if path.Base(name) == "NOTES.txt" && !bytes.Contains(text, []byte("define")) {
		return false // notes are not deployed
	}
	for before, after := range around(text, "Release") {
		if isUnsafeRelease(before, after) {
			return true
		}
	}
	for before, after := range around(text, "Revision") { // of a .Release that goes by another name
		if isField(before, after) || isKey(before, after) {
			return true
		}
	}
	return printsContext(text)
}

// isUnsafeRelease judges the word Release by the text before and after it.
func isUnsafeRelease(before, after []byte) bool {
	switch {
	case isKey(before, after): // as in: index . "Release"
		return !passesOn(after)
	case !isField(before, after):
		return false
	case bytes.HasPrefix(after, []byte(".")):
		return inAction(before) && !slices.Contains(safeFields, leadingName(after[1:]))
	}
	// In dict "Release" .Release it keeps its name, so its uses are still seen.
	return inAction(before) && !bytes.HasSuffix(bytes.TrimRight(trimPath(before), " \t\n"), []byte(`"Release"`))
}

// passesOn reports whether the key "Release" is given the value .Release.
func passesOn(afterKey []byte) bool {
	value := bytes.TrimLeft(afterKey[1:], " \t\n")
	return strings.HasSuffix(leadingPath(value), ".Release")
}

// around yields the text before and after each occurrence of word.
func around(text []byte, word string) iter.Seq2[[]byte, []byte] {
	return func(yield func(before, after []byte) bool) {
		for start := 0; ; {
			i := bytes.Index(text[start:], []byte(word))
			if i < 0 {
				return
			}
			before := text[:start+i]
			start += i + len(word)
			if !yield(before, text[start:]) {
				return
			}
		}
	}
}

// isField reports whether a word stands whole after a dot.
func isField(before, after []byte) bool {
	return bytes.HasSuffix(before, []byte(".")) && leadingName(after) == ""
}

// isKey reports whether a word is a whole string in a template's action.
func isKey(before, after []byte) bool {
	for _, quote := range []string{`"`, "`", `\"`} {
		if bytes.HasSuffix(before, []byte(quote)) && bytes.HasPrefix(after, []byte(quote)) {
			return inAction(before)
		}
	}
	return false
}

// inAction reports whether text ends between {{ and }}. It looks back only as far as an action can be long.
func inAction(text []byte) bool {
	const longest = 8 << 10
	text = text[max(0, len(text)-longest):]
	return bytes.LastIndex(text, []byte("{{")) > bytes.LastIndex(text, []byte("}}"))
}

func isNameRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func isPathRune(r rune) bool { return r == '.' || r == '$' || isNameRune(r) }

func leadingName(text []byte) string { return leading(text, isNameRune) }

func leadingPath(text []byte) string { return leading(text, isPathRune) }

func leading(text []byte, belongs func(rune) bool) string {
	rest := bytes.TrimLeftFunc(text, belongs)
	return string(text[:len(text)-len(rest)])
}

// trimPath removes a path such as $.context. from the end of text.
func trimPath(text []byte) []byte { return bytes.TrimRightFunc(text, isPathRune) }
