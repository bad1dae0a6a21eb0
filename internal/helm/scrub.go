package helm

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

const hidden = "(value hidden)"

// quotations are the ways in which Helm's messages quote a value. Each keeps the path and the reason.
var quotations = []struct{ pattern, replacement string }{
	// YAML and JSON.
	{`(unknown anchor|invalid map key:|cannot decode !!\w+|cannot unmarshal !!\w+|unsupported map key|invalid Yaml document separator:).*`, "$1 " + hidden},
	{`invalid character '(?:[^'\\]|\\.)+'`, "invalid character"},
	{`(cannot unmarshal number) \S+ (into)`, "$1 $2"},
	// values.schema.json. The reason why a format is wrong quotes the value again.
	{`(at '.*?': )'(?:[^'\\]|\\.)*' (does not match pattern)`, "$1" + hidden + " $2"},
	{`(at '.*?': ).* (is not valid [\w-]+).*`, "$1" + hidden + " $2"},
	{`((?:[mM]inimum|[mM]aximum|multipleOf): got) \S+(, want)`, "$1 " + hidden + "$2"},
	// Merging values. A map or a string may run over several lines.
	{`(?s)(Ignoring non-table value|cannot overwrite table with non table for \S+) \(.*?\)(\n\S*[ =]\S*[ =](?:\S+ )?(?:warning|msg=)|\nError: |\z)`, "$1 " + hidden + "$2"},
	{`(?m)^(.*msg="[^"]*(?:Ignoring non-table value|cannot overwrite table with non table for \S+)) \(.*$`, "$1 " + hidden + `"`},
	// Templates.
	{`(?s)(range can't iterate over|can't use|can't slice item of type \S+:) .*`, "$1 " + hidden},
	{`(tpl function execution for|cannot parse template|unable to cast|[pP]arsing(?: time)?) "(?:[^"\\]|\\.)*"`, "$1 " + hidden},
	{`(cannot parse) "(?:[^"\\]|\\.)*" (as)`, "$1 " + hidden + " $2"},
	{`(?s)(type mismatch on \S+:) .*`, "$1 " + hidden},
}

// withoutValues removes the user's values from one of Helm's messages.
func withoutValues(line args.Line, message string) string {
	for _, q := range quotations {
		message = regexp.MustCompile(q.pattern).ReplaceAllString(message, q.replacement)
	}
	return withoutSetValues(line, message)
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
	quoted := regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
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
