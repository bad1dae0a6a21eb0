package yamledit

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Error is a fault in a document. It never quotes a value, which may be secret.
type Error struct {
	Line int // 0 when unknown
	Msg  string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Msg
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Msg)
}

// Errorf returns an [Error] at the line of n, which may be nil.
func Errorf(n *Node, format string, args ...any) error {
	err := &Error{Msg: fmt.Sprintf(format, args...)}
	if n != nil {
		err.Line = n.Line
	}
	return err
}

// InFile gives an [Error] the form file:line: message. Others pass unchanged.
func InFile(path string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return fmt.Errorf("%s:%d: %s", path, max(e.Line, 1), e.Msg)
	}
	return err
}

func syntaxError(err error, text []byte) error {
	out := &Error{Msg: strings.TrimPrefix(err.Error(), "yaml: ")}
	if rest, ok := strings.CutPrefix(out.Msg, "line "); ok {
		number, msg, _ := strings.Cut(rest, ": ")
		out.Line, _ = strconv.Atoi(number)
		out.Msg = msg
	}
	if strings.HasPrefix(out.Msg, "unknown anchor") {
		// The "anchor" is usually an unquoted password that starts with a star.
		out.Msg = "a value starts with * but names no anchor; quote it"
	}
	out.Msg = "invalid YAML: " + out.Msg + invisibleCause(text, out.Line)
	return out
}

// invisibleCause names what an editor does not show. The parser's line may be one off.
func invisibleCause(text []byte, near int) string {
	number := 0
	for line := range bytes.Lines(text) {
		line = bytes.TrimLeft(line, " ")
		number++
		switch {
		case number < near-1:
		case number <= near+1 && bytes.HasPrefix(line, []byte("\t")):
			return "; a tab indents a line here, and YAML takes only spaces"
		case bytes.HasPrefix(line, []byte("\u00a0")) || bytes.Contains(line, []byte(":\u00a0")):
			return "; a no-break space (U+00A0) stands here or below, where YAML needs a space"
		}
	}
	return ""
}
