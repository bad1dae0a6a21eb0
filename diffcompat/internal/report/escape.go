package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text from a manifest or a server reaches Markdown only through this file, and
// only as code, in which nothing is markup, a link or a mention.

// printable spells out the characters that a reader would not see, or that would end a line.
func printable(text string) string {
	isHidden := func(char rune) bool { return char != '\t' && !unicode.IsPrint(char) || char == utf8.RuneError }
	if !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var out strings.Builder
	for _, char := range text {
		if isHidden(char) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(char), "'"))
		} else {
			out.WriteRune(char)
		}
	}
	return out.String()
}

// shorten cuts text to about limit bytes.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:runeStart(text, limit)] + "…"
}

// runeStart moves index back to the start of a character.
func runeStart(text string, index int) int {
	for index > 0 && index < len(text) && !utf8.RuneStart(text[index]) {
		index--
	}
	return index
}

// longerThanAnyRun returns at least count backticks, and more than stand together in text.
func longerThanAnyRun(text string, count int) string {
	run := 0
	for _, char := range []byte(text) {
		run++
		if char != '`' {
			run = 0
		}
		count = max(count, run+1)
	}
	return strings.Repeat("`", count)
}

const maxSpan = 320

// code returns text as a code span.
func code(text string) string {
	text = shorten(printable(text), maxSpan)
	ticks := longerThanAnyRun(text, 1)
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// htmlCode is [code] for the inside of an HTML block, where Markdown's own does not work.
func htmlCode(text string) string {
	var escaped strings.Builder
	for _, char := range shorten(printable(text), maxSpan) {
		if strings.ContainsRune("&<>@`", char) {
			fmt.Fprintf(&escaped, "&#%d;", char)
		} else {
			escaped.WriteRune(char)
		}
	}
	return "<code>" + escaped.String() + "</code>"
}

// fenced returns a code block. Its lines must be printable.
func fenced(language string, lines []string) string {
	body := strings.Join(lines, "\n")
	fence := longerThanAnyRun(body, 3)
	return fence + language + "\n" + body + "\n" + fence + "\n"
}

// prose returns a sentence with each word that is not plainly harmless as code.
// It must not start a line.
func prose(text string) string {
	const maxProse = 1000
	words := strings.Fields(shorten(text, maxProse))
	for i, word := range words {
		stem := strings.TrimRight(word, ".,:;?")
		if strings.ContainsFunc(stem, isNoLetter) && strings.Trim(stem, "0123456789") != "" {
			words[i] = code(stem) + word[len(stem):]
		}
	}
	return strings.Join(words, " ")
}

func isNoLetter(char rune) bool {
	isLetter := 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z'
	return !isLetter && char != '\''
}
