package helm4fix

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// MayBeDamaged reports whether the stream that Helm 4 gave a post-renderer
// bears a trace of damage. It parses nothing. Some damage leaves no trace: see
// [Sources.MayHideDamage].
func MayBeDamaged(stream []byte) bool {
	docs, _, err := manifest.Split(stream)
	return err != nil || slices.ContainsFunc(docs, bearsTrace)
}

func bearsTrace(doc manifest.Document) bool {
	return mayHaveDamagedFold(doc.Text) ||
		mayHaveLostNull(doc.Text) ||
		mayHaveAnchor(doc.Text) ||
		namesKyamlAnnotation(doc.Text) ||
		mayHaveLostEnding(doc.Text)
}

func mayHaveDamagedFold(text []byte) bool {
	for header := range blockHeaders(text) {
		if header.folded && (header.keepsNewlines() || header.hasIndentedLine()) {
			return true
		}
	}
	return false
}

// mayHaveLostNull looks for what the encoder makes of {key: }.
func mayHaveLostNull(text []byte) bool {
	return holds(text, ": ''", func(h hit) bool { return len(h.after) > 0 && startsWithAny(h.after, ",}") })
}

// mayHaveLostEnding reports whether the document's last value may be a block
// scalar to which a plain render gives another ending.
func mayHaveLostEnding(text []byte) bool {
	line, header := lastValue(text)
	if header == nil {
		return mayBeRequotedBlock(line)
	}
	// Before 4.3, a plain render drops the white space that ends a document.
	endsInSpace := len(bytes.TrimRightFunc(line, unicode.IsSpace)) < len(line)
	return header.keepsNewlines() || header.stripsNewlines() || endsInSpace
}

// mayBeRequotedBlock recognizes the double quotes that the encoder puts on a
// block scalar with a space at the end of a line, or with a rare character.
func mayBeRequotedBlock(line []byte) bool {
	if !bytes.Contains(line, []byte(`"`)) {
		return false
	}
	signs := []string{` \n`, ` " #`, `\U`, `\uFEFF`}
	return bytes.HasSuffix(line, []byte(` "`)) || containsAny(line, signs)
}

// lastValue returns the last line that the chart wrote, and the header of the
// block scalar that holds it, if any.
func lastValue(text []byte) (line []byte, header *blockHeader) {
	above, line := cutLastLine(text)
	// Helm may have appended its annotation, with the maps that hold it.
	for _, appended := range []string{manifest.FilenameAnnotation + ":", "annotations:", "metadata:"} {
		if !bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte(appended)) {
			break
		}
		above, line = cutLastLine(above)
	}
	// The header is on the line itself, or on one of its ancestors. The outermost is the real one.
	margin := len(text)
	for ancestor := line; len(ancestor) > 0 && margin > 0; above, ancestor = cutLastLine(above) {
		if indentOf(ancestor) < margin {
			margin = indentOf(ancestor)
			header = cmp.Or(headerOn(ancestor), header)
		}
	}
	return line, header
}

// headerOn returns the first header on a line, since any other is in its comment.
func headerOn(line []byte) *blockHeader {
	var first *blockHeader
	for header := range blockHeaders(line) {
		if first == nil || len(header.before) < len(first.before) {
			first = &header
		}
	}
	return first
}

// cutLastLine passes over blank lines and comments.
func cutLastLine(text []byte) (above, line []byte) {
	for len(text) > 0 {
		text = bytes.TrimSuffix(text, newline)
		start := bytes.LastIndexByte(text, '\n') + 1
		text, line = text[:start], text[start:]
		if !isBlankLine(line) && !isCommentLine(line) {
			return text, line
		}
	}
	return nil, nil
}
