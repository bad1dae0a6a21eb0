// Package manifest reads a stream of Kubernetes objects as Helm and Kubernetes
// do, and writes it back canonically.
package manifest

import (
	"bytes"
	"slices"
	"strings"
)

// SourcePrefix starts the comment in which Helm names a document's template.
const SourcePrefix = "# Source: "

// Document is the text between two separators. It ends with a newline.
type Document struct {
	Text []byte
	// Source is the template that Helm's comment names, if any.
	Source string
	// Line is where Text starts in the stream.
	Line int
}

// Split cuts a stream wherever Helm would: at each line that starts with three
// dashes. Documents that hold only comments are included. The lines that Helm
// prints when it pulls a chart are returned apart, as chatter.
func Split(data []byte) (docs []Document, chatter []byte, err error) {
	if len(data) > MaxSize {
		return nil, nil, ErrTooLarge
	}
	if data, err = Decode(data); err != nil {
		return nil, nil, err
	}
	data = unixLines(data)
	if joined := "\ufeff---"; bytes.Contains(data, []byte(joined)) { // as cat leaves files that each have a BOM
		data = bytes.ReplaceAll(data, []byte("\n"+joined), []byte("\n---"))
	}
	chatter, data = cutChatter(data)
	line := 1 + bytes.Count(chatter, newline)
	var source string
	for len(data) > 0 {
		if rest, ok := cutSeparator(data); ok {
			line += bytes.Count(data[:len(data)-len(rest)], newline)
			data = rest
			continue
		}
		end := len(data)
		if i := bytes.Index(data, []byte("\n---")); i >= 0 {
			end = i + 1
		}
		doc, err := newDocument(data[:end:end], line)
		if err != nil {
			return nil, nil, err
		}
		// Helm names a file in crds/ once, however many documents it holds.
		if doc.Source == "" && IsCRDFile(source) {
			doc.Source = source
		}
		docs, source = append(docs, doc), doc.Source
		line += bytes.Count(data[:end], newline)
		data = data[end:]
	}
	return docs, chatter, nil
}

// IsCRDFile reports whether source is in the crds/ folder of a chart or subchart.
func IsCRDFile(source string) bool {
	parts := strings.Split(source, "/")
	for len(parts) > 2 && parts[1] == "charts" {
		parts = parts[2:]
	}
	return len(parts) > 2 && parts[1] == "crds"
}

var (
	newline = []byte("\n")
	bom     = []byte("\ufeff")
)

// unixLines ends every line, the last too, with LF.
func unixLines(data []byte) []byte {
	if bytes.IndexByte(data, '\r') >= 0 {
		// Kubernetes' reader and then the parser each take one CR off a line.
		data = []byte(strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(data)))
	}
	if len(data) > 0 && !bytes.HasSuffix(data, newline) {
		data = append(slices.Clip(data), '\n')
	}
	return data
}

func cutChatter(data []byte) (chatter, rest []byte) {
	rest = data
	for bytes.HasPrefix(rest, []byte("Pulled: ")) || bytes.HasPrefix(rest, []byte("Digest: ")) {
		_, rest, _ = bytes.Cut(rest, newline)
	}
	return data[:len(data)-len(rest)], rest
}

// cutSeparator leaves what follows the dashes, as in "---apiVersion: v1".
func cutSeparator(data []byte) ([]byte, bool) {
	rest, ok := bytes.CutPrefix(bytes.TrimPrefix(data, bom), []byte("---"))
	return bytes.TrimPrefix(bytes.TrimLeft(rest, " \t"), newline), ok
}

func newDocument(text []byte, line int) (Document, error) {
	doc := Document{Line: line}
	header := 0
	for header < len(text) {
		if bytes.HasPrefix(text[header:], bom) {
			text = append(text[:header:header], text[header+len(bom):]...)
			continue
		}
		first, _, _ := bytes.Cut(text[header:], newline)
		if isDirective(first) {
			text = append(text[:header:header], text[header+len(first):]...)
			continue
		}
		if !isComment(first) {
			break
		}
		if source, ok := bytes.CutPrefix(first, []byte(SourcePrefix)); ok && doc.Source == "" {
			doc.Source = string(bytes.TrimSpace(source))
		}
		header += len(first) + 1
	}
	doc.Text = text
	return doc, doc.cutEndMarker()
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
			line, ended = line[len("..."):], true
		}
		switch {
		case !ended:
			size += len(line)
		case !isComment(line) && !isDirective(line):
			return d.errorAt(number, "", `Kubernetes ignores what follows "..."; start the next document with "---"`)
		}
	}
	d.Text = d.Text[:size:size]
	return nil
}

// Join returns the canonical stream: a bare separator before each document
// that has text, and a lone separator if none has.
func Join(docs []Document) []byte {
	const separator = "---\n"
	size := len(separator)
	for _, doc := range docs {
		size += len(separator) + len(doc.Text)
	}
	out := make([]byte, 0, size)
	for _, doc := range docs {
		if len(doc.Text) > 0 {
			out = append(append(out, separator...), doc.Text...)
		}
	}
	if len(out) == 0 {
		return append(out, separator...)
	}
	return out
}
