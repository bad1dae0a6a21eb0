package yamledit

import (
	"bytes"
	"fmt"
)

// MaxValues is about the most keys and values that are parsed at once. Each
// takes some 200 bytes as a node, and as much again when it is read back.
const MaxValues = 1_500_000

// CheckSize refuses text that holds more than [MaxValues], without parsing it.
func CheckSize(text []byte) error {
	if len(text) <= MaxValues || CountValues(text) <= MaxValues {
		return nil
	}
	return &Error{Msg: fmt.Sprintf("the document has more than the limit of %g million keys and values; split it", MaxValues/1e6)}
}

// CountValues estimates the keys and values in text from its punctuation.
func CountValues(text []byte) int {
	const noScalar = -1
	count, scalarParent := 0, noScalar // the indentation of the line that began a block scalar
	for line := range bytes.Lines(text) {
		content := bytes.TrimSpace(line)
		indentation := len(line) - len(bytes.TrimLeft(line, " "))
		inScalar := scalarParent != noScalar && indentation > scalarParent
		if inScalar || len(content) == 0 || content[0] == '#' {
			continue
		}
		count += countInLine(content)
		scalarParent = noScalar
		if startsBlockScalar(content) {
			scalarParent = indentation
		}
	}
	return count
}

func startsBlockScalar(line []byte) bool {
	line = bytes.TrimRight(line, "+-123456789")
	return bytes.HasSuffix(line, []byte(" |")) || bytes.HasSuffix(line, []byte(" >"))
}

func countInLine(line []byte) int {
	s := source{text: line}
	count, afterColon := 0, false
	for i := 0; i < len(line); i++ {
		endsWord := i+1 == len(line) || line[i+1] == ' '
		switch c := line[i]; {
		case (c == '"' || c == '\'') && startsValue(s.at(i-1)):
			i = s.quotedEnd(i) - 1
		case c == ':' && (endsWord || s.at(i-1) == '"'):
			count += 2
			afterColon = true
		case c == '-' && endsWord && startsValue(s.at(i-1)), c == '[':
			count++
			afterColon = false
		case c == ',':
			if !afterColon { // else the value has been counted with its key
				count++
			}
			afterColon = false
		}
	}
	return count
}

func startsValue(before byte) bool {
	return before == 0 || bytes.IndexByte([]byte(" :,[{"), before) >= 0
}
