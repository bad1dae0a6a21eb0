package manifest

import (
	"bytes"
	"slices"
)

// newDocument reads the comments above text, and drops the byte order marks and directives among them.
func newDocument(text []byte, line int) (Document, error) {
	doc := Document{Line: line}
	for read := 0; read < len(text); {
		next, _, _ := bytes.Cut(text[read:], newline)
		if bytes.HasPrefix(next, bom) {
			text = slices.Concat(text[:read], text[read+len(bom):])
			continue
		}
		if isDirective(next) {
			text = slices.Concat(text[:read], text[read+len(next):])
			continue
		}
		if !isComment(next) {
			break
		}
		if source, ok := bytes.CutPrefix(next, []byte(SourcePrefix)); ok && doc.Source == "" {
			doc.Source = string(bytes.TrimSpace(source))
		}
		read += len(next) + len(newline)
	}
	doc.Text = slices.Clip(text)
	err := doc.cutEndMarker()
	return doc, err
}

func isComment(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\n")
	return len(line) == 0 || line[0] == '#'
}

func isDirective(line []byte) bool { return bytes.HasPrefix(line, []byte("%YAML ")) }

func isEndMarker(line []byte) bool {
	rest, ok := bytes.CutPrefix(line, []byte("..."))
	return ok && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n')
}

// cutEndMarker drops a "..." line and the comments after it.
func (d *Document) cutEndMarker() error {
	if !bytes.HasPrefix(d.Text, []byte("...")) && !bytes.Contains(d.Text, []byte("\n...")) {
		return nil
	}
	size, number, ended := 0, 0, false
	for line := range bytes.Lines(d.Text) {
		number++
		if isEndMarker(line) {
			line = line[len("..."):]
			ended = true
		}
		switch {
		case !ended:
			size += len(line)
		case !isComment(line) && !isDirective(line):
			return d.errorAt(number, "", `Kubernetes ignores what follows "..."; start the next document with "---"`)
		}
	}
	d.Text = slices.Clip(d.Text[:size])
	return nil
}

// IsBlank reports whether d holds nothing but comments.
func (d Document) IsBlank() bool { return headerLength(d.Text) == len(d.Text) }

// headerLength is the length of the comments and blank lines that text starts with.
func headerLength(text []byte) int {
	length := 0
	for line := range bytes.Lines(text) {
		if !isComment(line) {
			break
		}
		length += len(line)
	}
	return length
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

// isItem reports whether text starts with the dash of a list item.
func isItem(text []byte) bool {
	return bytes.HasPrefix(text, []byte("- ")) || bytes.HasPrefix(text, []byte("-\n"))
}
