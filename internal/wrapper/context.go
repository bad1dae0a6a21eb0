package wrapper

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

// printsContext reports whether a template prints its whole context, which holds
// .Release, as {{ toJson . | sha256sum }} does outside any "with" or "range".
func printsContext(template []byte) bool {
	printers := []string{"toJson", "toPrettyJson", "toRawJson", "toYaml", "toYamlPretty", "mustToJson", "mustToYaml"}
	callers := []string{"include", "template", "tpl"} // they take the context and print something else
	var blocks []string
	for words := range actions(template) {
		has := func(wanted ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
		}
		dotIsContext := !slices.ContainsFunc(blocks, func(block string) bool { return block != "if" })
		usesContext := has("$") || dotIsContext && has(".")
		if usesContext && has(printers...) && !has(callers...) {
			return true
		}
		switch {
		case slices.Contains([]string{"if", "with", "range", "define", "block"}, words[0]):
			blocks = append(blocks, words[0])
		case words[0] == "end" && len(blocks) > 0:
			blocks = blocks[:len(blocks)-1]
		}
	}
	return false
}

// actions yields the words of each {{ action }} that has any and is not a comment.
func actions(template []byte) iter.Seq[[]string] {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\r\n()|-", r) }
	return func(yield func([]string) bool) {
		for len(template) > 0 {
			_, opened, _ := bytes.Cut(template, []byte("{{"))
			action, rest, _ := bytes.Cut(opened, []byte("}}"))
			template = rest
			words := strings.FieldsFunc(string(action), isSeparator)
			if len(words) > 0 && !strings.HasPrefix(words[0], "/*") && !yield(words) {
				return
			}
		}
	}
}
