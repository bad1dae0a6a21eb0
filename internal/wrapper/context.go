package wrapper

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

var (
	printers = []string{"toJson", "toPrettyJson", "toRawJson", "toYaml", "toYamlPretty", "mustToJson", "mustToYaml"}
	// callers take the context, and print something else.
	callers = []string{"include", "template", "tpl"}
)

// printsContext reports whether a template prints its whole context, which holds
// .Release, as {{ toJson . | sha256sum }} does outside any "with" or "range".
func printsContext(template []byte) bool {
	if !mayPrint(template) {
		return false
	}
	var blocks []string
	for action := range actions(template) {
		if mayPrint(action) {
			dotIsContext := !slices.ContainsFunc(blocks, func(block string) bool { return block != "if" })
			if actionPrintsContext(string(action), dotIsContext) {
				return true
			}
		}
		switch keyword := leadingName(action); keyword {
		case "if", "with", "range", "define", "block":
			blocks = append(blocks, keyword)
		case "end":
			blocks = blocks[:max(0, len(blocks)-1)]
		}
	}
	return false
}

// mayPrint is a quick test for the name of one of printers.
func mayPrint(text []byte) bool {
	return bytes.Contains(text, []byte("Json")) || bytes.Contains(text, []byte("Yaml"))
}

func actionPrintsContext(action string, dotIsContext bool) bool {
	words := strings.FieldsFunc(action, func(r rune) bool { return strings.ContainsRune(" \t\r\n()|-", r) })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	usesContext := has("$") || dotIsContext && has(".")
	return usesContext && has(printers...) && !has(callers...)
}

// actions yields the inside of each {{ action }} that is not a comment.
func actions(template []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(template) > 0 {
			_, opened, _ := bytes.Cut(template, []byte("{{"))
			action, rest, _ := bytes.Cut(opened, []byte("}}"))
			template = rest
			action = bytes.TrimLeft(action, "- \t\r\n")
			if !bytes.HasPrefix(action, []byte("/*")) && !yield(action) {
				return
			}
		}
	}
}
