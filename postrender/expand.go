package postrender

import (
	"errors"
	"fmt"
	"strings"
)

// expand replaces ${NAME}, ${NAME:-default} and $$. Any other dollar is text,
// so that $(NAME) and $NAME still reach a container. os.Expand would take those too.
func expand(s string, lookupEnv func(string) (string, bool)) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, "$")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		if !strings.HasPrefix(rest, "{") {
			out.WriteByte('$')
			s = strings.TrimPrefix(rest, "$")
			continue
		}
		body, after, closed := strings.Cut(rest[1:], "}")
		name, fallback, hasFallback := strings.Cut(body, ":-")
		if !closed || !isVariableName(name) || strings.Contains(fallback, "${") {
			return "", errors.New("malformed variable; write ${NAME} or ${NAME:-default}, or $$ for a dollar")
		}
		value, set := "", false
		if lookupEnv != nil {
			value, set = lookupEnv(name)
		}
		switch {
		case value == "" && hasFallback:
			value = strings.ReplaceAll(fallback, "$$", "$")
		case !set:
			return "", fmt.Errorf("variable %[1]s is not set; give a default with ${%[1]s:-default}, or write $$ for a dollar", name)
		}
		out.WriteString(value)
		s = after
	}
}

func isVariableName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}
