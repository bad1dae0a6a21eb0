package helm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

const hidden = "(value hidden)"

// quotedText matches text in Go's double quotes.
const quotedText = `"(?:[^"\\]|\\.)*"`

// quotations are the ways in which Helm's messages quote a value. Each keeps the path and the reason.
var quotations = []struct{ pattern, replacement string }{
	// https://ada:VALUE@charts.example
	{`(\w://)[^\s/"]+@`, "${1}" + hidden + "@"},

	// unknown anchor 'VALUE' referenced
	{`(unknown anchor|invalid map key:|cannot decode !!\w+|cannot unmarshal !!\w+|unsupported map key|invalid Yaml document separator:).*`, "$1 " + hidden},
	// invalid character 'V' looking for beginning of value
	{`invalid character '(?:[^'\\]|\\.)+'`, "invalid character"},
	// cannot unmarshal number 4711 into Go value
	{`(cannot unmarshal number) \S+ (into)`, "$1 $2"},

	// at '/db/password': 'VALUE' does not match pattern '^x'
	{`(at '.*?': )'(?:[^'\\]|\\.)*' (does not match pattern)`, "$1" + hidden + " $2"},
	// at '/url': 'VALUE' is not valid uri: parse "VALUE": ...
	{`(at '.*?': ).* (is not valid [\w-]+).*`, "$1" + hidden + " $2"},
	// at '/pin': maximum: got 4711, want 99
	{`((?:[mM]inimum|[mM]aximum|multipleOf): got) \S+(, want)`, "$1 " + hidden + "$2"},

	// Helm 4: level=INFO msg="warning: destination for a is a table. Ignoring non-table value (VALUE)"
	{`(?m)(msg=".*?` + mergeWarning + `) \(.*$`, "$1 " + hidden + `"`},
	// Helm 3 does not quote it, so the value runs on to the next warning or the error.
	{`(?s)(` + mergeWarning + `) \(.*?\)(\n[^\n]*warning: |\nlevel=|\nError: |\z)`, "$1 " + hidden + "$2"},

	// range can't iterate over VALUE
	{`(?s)(range can't iterate over|can't use) .*`, "$1 " + hidden},
	// error during tpl function execution for "VALUE": ...
	{`(tpl function execution for|cannot parse template) ` + quotedText, "$1 " + hidden},
}

const mergeWarning = `(?:Ignoring non-table value|cannot overwrite table with non table for \S+)`

// withoutValues removes the user's values from one of Helm's messages.
func withoutValues(line args.Line, message string) string {
	for _, q := range quotations {
		message = regexp.MustCompile(q.pattern).ReplaceAllString(message, q.replacement)
	}
	message = withoutArguments(message)
	message = withoutStrayKeys(line, message)
	return withoutSetValues(line, message)
}

// withoutArguments cuts the complaint of a template function, such as urlParse,
// where it starts to quote: at its first colon or quotation mark.
func withoutArguments(message string) string {
	quoteNothing := []string{"include", "tpl", "required", "fail", "lookup"}
	for _, call := range regexp.MustCompile(`error calling (\w+):\s*`).FindAllStringSubmatchIndex(message, -1) {
		function, complaint := message[call[2]:call[3]], message[call[1]:]
		quoteStart := strings.IndexAny(complaint, ":\"`")
		if quoteStart >= 0 && !slices.Contains(quoteNothing, function) {
			reason := strings.Fields(complaint[:quoteStart])
			return message[:call[1]] + strings.Join(append(reason, hidden), " ")
		}
	}
	return message
}

// withoutStrayKeys hides what follows a comma in --set and only looks like a key, as base64 with its padding does.
func withoutStrayKeys(line args.Line, message string) string {
	for _, arg := range line.Only("set", "set-string") {
		for _, part := range strings.Split(arg.Value, ",")[1:] {
			key := strings.TrimRight(part, "=")
			if key != part && key != "" {
				message = strings.ReplaceAll(message, "'"+key+"'", hidden)
			}
		}
	}
	return message
}

// withoutSetValues rewrites the complaint about a --set flag, which is the end of its message.
func withoutSetValues(line args.Line, message string) string {
	found := regexp.MustCompile(`(?s)failed parsing --(set[a-z-]*) data:? (.*)`).FindStringSubmatchIndex(message)
	if found == nil {
		return message
	}
	flag, complaint := message[found[2]:found[3]], message[found[4]:]
	return message[:found[3]] + " data: " + setComplaint(flag, line.Values(flag), complaint)
}

func setComplaint(flag string, assignments []string, complaint string) string {
	if flag == "set-json" { // Helm gives only the argument
		path, _, found := strings.Cut(complaint, "=")
		if !found || strings.ContainsAny(path, `{" `) {
			return "it must be PATH=JSON"
		}
		return "the value of " + path + " is not JSON"
	}
	// What follows a comma is taken for the next key, and so may be part of a value.
	quoted := regexp.MustCompile(quotedText)
	fragment, _ := strconv.Unquote(quoted.FindString(complaint))
	complaint = quoted.ReplaceAllString(complaint, hidden)
	if path := pathBeforeComma(assignments, fragment); path != "" {
		complaint += `; write a comma in the value of ` + path + ` as \,`
	}
	return complaint
}

// pathBeforeComma returns the first path of the assignment in which fragment follows a comma.
func pathBeforeComma(assignments []string, fragment string) string {
	for _, assignment := range assignments {
		path, value, _ := strings.Cut(assignment, "=")
		_, afterComma, _ := strings.Cut(value, ",")
		if fragment != "" && strings.Contains(afterComma, fragment) {
			return path
		}
	}
	return ""
}
