package yamledit

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// canBePlain reports whether every YAML reader takes s, unquoted, for the string s.
func canBePlain(s string) bool {
	if s == "" || looksLikeAnotherType(s) || startsWithIndicator(s) {
		return false
	}
	if strings.HasSuffix(s, ":") || strings.HasSuffix(s, " ") {
		return false
	}
	return !strings.Contains(s, ": ") && !strings.Contains(s, " #") && !strings.ContainsFunc(s, needsEscape)
}

func canBePlainInFlow(s string) bool { return canBePlain(s) && !strings.ContainsAny(s, ",[]{}:?") }

func looksLikeAnotherType(s string) bool {
	plain := NewPlain(s)
	isBase60 := strings.Contains(s, ":") && strings.Trim(s, "0123456789:._+-") == ""
	return TypeOf(plain) != String || plain.ShortTag() != "!!str" || isBase60
}

func startsWithIndicator(s string) bool {
	isFlag := len(s) > 1 && s[0] == '-' && s[1] != ' ' && !strings.HasPrefix(s, "---")
	return !isFlag && strings.IndexByte(" -?:,[]{}#&*!|>'\"%@`=<.", s[0]) >= 0
}

func needsEscape(r rune) bool {
	switch r {
	case '\u2028', '\u2029', '\ufeff', '\ufffe', '\uffff':
		return true
	}
	return unicode.IsControl(r)
}

// appendQuoted uses only the escapes that YAML and JSON share.
func appendQuoted(out []byte, s string) []byte {
	out = append(out, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\t':
			out = append(out, `\t`...)
		case needsEscape(r):
			out = fmt.Appendf(out, `\u%04X`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
