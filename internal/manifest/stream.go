// Package manifest reads a stream of Kubernetes objects as Helm and Kubernetes
// do, and writes it back canonically.
package manifest

import (
	"bytes"
	"fmt"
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
	// frame is set if Text is only some items of a List. See [CutLists].
	frame *frame
}

// MaxDocuments is the most documents in a stream.
const MaxDocuments = 500_000

// ErrTooManyDocuments is the refusal of a stream past [MaxDocuments].
var ErrTooManyDocuments = fmt.Errorf("the input has more than the limit of %d documents", MaxDocuments)

// Split cuts a stream wherever Helm would: at each line that starts with three
// dashes. Documents that hold only comments are included. The lines that Helm
// prints when it pulls a chart are returned apart, as chatter.
func Split(data []byte) (docs []Document, chatter []byte, err error) {
	data, err = normalize(data)
	if err != nil {
		return nil, nil, err
	}
	chatter, data = cutChatter(data)
	line := 1 + bytes.Count(chatter, newline)
	var previous Document
	for len(data) > 0 {
		if rest, ok := cutSeparator(data); ok {
			line += bytes.Count(data[:len(data)-len(rest)], newline)
			data = rest
			continue
		}
		if len(docs) == MaxDocuments {
			return nil, nil, ErrTooManyDocuments
		}
		text := data[:documentLength(data)]
		doc, err := newDocument(slices.Clip(text), line)
		if err != nil {
			return nil, nil, err
		}
		// Helm names a file in crds/ once, however many documents it holds.
		if doc.Source == "" && IsCRDFile(previous.Source) {
			doc.Source = previous.Source
		}
		docs = append(docs, doc)
		previous = doc
		line += bytes.Count(text, newline)
		data = data[len(text):]
	}
	return docs, chatter, nil
}

// normalize returns data as UTF-8 whose every line ends with LF.
func normalize(data []byte) ([]byte, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	data, err := Decode(data)
	if err != nil {
		return nil, err
	}
	data = unixLines(data)
	const joined = "\ufeff---" // as cat leaves files that each have a BOM
	if bytes.Contains(data, []byte(joined)) {
		data = bytes.ReplaceAll(data, []byte("\n"+joined), []byte("\n---"))
	}
	return data, nil
}

func documentLength(data []byte) int {
	if i := bytes.Index(data, []byte("\n---")); i >= 0 {
		return i + 1
	}
	return len(data)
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
	newline   = []byte("\n")
	separator = []byte("---\n")
	bom       = []byte("\ufeff")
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
	rest = bytes.TrimLeft(rest, " \t")
	return bytes.TrimPrefix(rest, newline), ok
}

// Join returns the canonical stream: a bare separator before each document
// that has text, and a lone separator if none has.
func Join(docs []Document) []byte {
	var parts [][]byte
	var open *frame // the List whose items are being written
	for _, doc := range docs {
		if len(doc.Text) == 0 {
			continue
		}
		if open != nil && doc.frame == open {
			parts = append(parts, open.between(), doc.Text)
			continue
		}
		if open != nil {
			parts = append(parts, open.after)
		}
		parts = append(parts, separator)
		open = doc.frame
		if open != nil {
			parts = append(parts, open.before)
		}
		parts = append(parts, doc.Text)
	}
	if open != nil {
		parts = append(parts, open.after)
	}
	if len(parts) == 0 {
		return slices.Clone(separator)
	}
	return bytes.Join(parts, nil)
}
