package cluster

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	redacted = "[redacted]"
	// distinctive is the length from which a value is no common word or number.
	distinctive = 8
)

// scrubber takes the values of Secrets out of what the server and its webhooks say.
type scrubber struct{ allValues func() []string }

func newScrubber(steps []*step) scrubber {
	return scrubber{allValues: sync.OnceValue(func() []string {
		var values []string
		for _, s := range steps {
			values = append(values, s.secretValues()...)
		}
		return values
	})}
}

// scrub hides any Secret's distinctive values, and the short ones too in a message about their own Secret.
func (sc scrubber) scrub(about *step, message string) string {
	var long []string
	for _, value := range sc.allValues() {
		if len(value) >= distinctive && strings.Contains(message, value) {
			long = append(long, value)
		}
	}
	// A value may hold another.
	slices.SortFunc(long, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, value := range long {
		message = strings.ReplaceAll(message, value, redacted)
	}
	for _, value := range about.secretValues() {
		message = replaceWord(message, value, redacted)
	}
	return message
}

// secretValues returns each value that a Secret has or had, in each form that a message may quote.
func (s *step) secretValues() []string {
	if !s.is("Secret") {
		return nil
	}
	bodies := []fields{s.body, s.live}
	if s.stored != nil {
		bodies = append(bodies, s.stored.body)
	}
	var values []string
	for _, body := range bodies {
		for _, value := range slices.Concat(leaves(body["data"]), leaves(body["stringData"])) {
			values = append(values, spellings(value)...)
			decoded, err := base64.StdEncoding.DecodeString(value)
			if err == nil {
				values = append(values, spellings(string(decoded))...)
			}
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

func leaves(value any) []string {
	var found []string
	switch value := value.(type) {
	case nil:
	case fields:
		for _, child := range value {
			found = append(found, leaves(child)...)
		}
	case []any:
		for _, child := range value {
			found = append(found, leaves(child)...)
		}
	default:
		found = []string{fmt.Sprint(value)}
	}
	return found
}

func spellings(value string) []string {
	asGo := strconv.Quote(value)
	asJSON, _ := json.Marshal(value)
	all := []string{value, asGo[1 : len(asGo)-1], string(asJSON[1 : len(asJSON)-1]), base64.StdEncoding.EncodeToString([]byte(value))}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= distinctive || line == strings.TrimSpace(value) {
			all = append(all, line)
		}
	}
	return all
}

// indexOfWord finds word where it is not part of a longer name or number. It returns -1 if it doesn't.
func indexOfWord(text, word string) int {
	isInName := func(r rune) bool { return r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; word != ""; {
		offset := strings.Index(text[from:], word)
		if offset < 0 {
			break
		}
		start := from + offset
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[start+len(word):])
		if !isInName(before) && !isInName(after) {
			return start
		}
		from = start + 1
	}
	return -1
}

func replaceWord(text, word, replacement string) string {
	var result strings.Builder
	for {
		start := indexOfWord(text, word)
		if start < 0 {
			return result.String() + text
		}
		result.WriteString(text[:start] + replacement)
		text = text[start+len(word):]
	}
}
