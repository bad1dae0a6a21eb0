package postrender

import (
	"errors"
	"fmt"
	"strings"
)

// The variables that Helm's command line supplies.
const (
	releaseNameVariable      = "release.name"
	releaseNamespaceVariable = "release.namespace"
)

var errMalformedVariable = errors.New("malformed variable; write ${NAME}, ${NAME:-default}, ${release.name} or ${release.namespace}, or $$ for a dollar")

// expand replaces ${NAME}, ${NAME:-default} and $$. Any other dollar is text,
// so that $(NAME) and $NAME still reach a container. os.Expand would take those too.
func (l Loader) expand(text string) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		if !strings.HasPrefix(rest, "{") {
			out.WriteByte('$')
			text = strings.TrimPrefix(rest, "$")
			continue
		}
		reference, after, closed := strings.Cut(rest[1:], "}")
		if !closed {
			return "", errMalformedVariable
		}
		value, err := l.resolve(reference)
		if err != nil {
			return "", err
		}
		out.WriteString(value)
		text = after
	}
}

// resolve returns the value of what stands between "${" and "}".
func (l Loader) resolve(reference string) (string, error) {
	name, fallback, hasFallback := strings.Cut(reference, ":-")
	if !isVariableName(name) || strings.Contains(fallback, "${") {
		return "", errMalformedVariable
	}
	value, isSet := l.lookup(name)
	switch {
	case value != "":
		return value, nil
	case hasFallback:
		return strings.ReplaceAll(fallback, "$$", "$"), nil
	case name == releaseNameVariable:
		return "", errors.New("${release.name} is unknown here; pass --release, or run helm through helm-stamp with a release name")
	case name == releaseNamespaceVariable:
		return "", errors.New("${release.namespace} is unknown here; pass --namespace, or run helm through helm-stamp")
	case isSet: // as CI systems leave a secret that is missing
		return "", fmt.Errorf("variable %[1]s is empty; write ${%[1]s:-} to allow that", name)
	}
	return "", fmt.Errorf("variable %[1]s is not set; set it, pass it with --var, give a default with ${%[1]s:-default}, or write $$ for a dollar", name)
}

func (l Loader) lookup(name string) (value string, isSet bool) {
	switch name {
	case releaseNameVariable:
		return l.Release, true
	case releaseNamespaceVariable:
		return l.Namespace, true
	}
	value, isSet = l.Vars[name]
	if isSet || l.LookupEnv == nil {
		return value, isSet
	}
	return l.LookupEnv(name)
}

func isVariableName(name string) bool {
	if name == releaseNameVariable || name == releaseNamespaceVariable {
		return true
	}
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	return name != "" && strings.Trim(name, allowed) == ""
}
