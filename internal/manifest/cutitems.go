package manifest

import (
	"bytes"
	"encoding/json"
)

// cutItems cuts what look like the items of a List into texts of about size
// bytes each. The parser has yet to confirm that they are.
func cutItems(text []byte, size int) (*frame, [][]byte) {
	start := headerLength(text)
	if bytes.HasPrefix(text[start:], []byte("{")) {
		return cutJSONItems(text, start, size)
	}
	return cutBlockItems(text, size)
}

func cutBlockItems(text []byte, size int) (*frame, [][]byte) {
	start := firstItem(text)
	if start < 0 {
		return nil, nil
	}
	f := &frame{before: text[:start], indent: indentOf(text[start:])}
	var texts [][]byte
	end := start
	for line := range bytes.Lines(text[start:]) {
		indent := indentOf(line)
		startsItem := indent == f.indent && isItem(line[indent:])
		if indent <= f.indent && !startsItem && !isComment(line) {
			break
		}
		if startsItem && end-start >= size {
			texts = append(texts, text[start:end])
			start = end
		}
		end += len(line)
	}
	f.after = text[end:]
	return f, append(texts, text[start:end])
}

// firstItem returns the offset of the first line of the list under a top-level "items:", or -1.
func firstItem(text []byte) int {
	offset := 0
	for line := range bytes.Lines(text) {
		offset += len(line)
		if value, isItems := bytes.CutPrefix(line, []byte("items:")); isItems && isComment(value) {
			offset += headerLength(text[offset:])
			if first := text[offset:]; isItem(first[indentOf(first):]) {
				return offset
			}
		}
	}
	return -1
}

// cutJSONItems reads the JSON object at offset, and leaves the comma between two texts out of both.
func cutJSONItems(text []byte, offset, size int) (*frame, [][]byte) {
	decoder := json.NewDecoder(bytes.NewReader(text[offset:]))
	if !enterItems(decoder) {
		return nil, nil
	}
	start := offset + int(decoder.InputOffset())
	f := &frame{before: text[:start], json: true}
	var texts [][]byte
	var item json.RawMessage
	end := start
	for decoder.More() {
		if end-start >= size {
			comma := end + bytes.IndexByte(text[end:], ',')
			texts = append(texts, text[start:max(comma, end)])
			start = comma + 1
		}
		if err := decoder.Decode(&item); err != nil {
			return nil, nil
		}
		end = offset + int(decoder.InputOffset())
	}
	f.after = text[end:]
	return f, append(texts, text[start:end])
}

// enterItems reads an object up to the bracket that opens its items.
func enterItems(decoder *json.Decoder) bool {
	if _, err := decoder.Token(); err != nil {
		return false
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return false
		}
		if key == "items" {
			bracket, err := decoder.Token()
			return err == nil && bracket == json.Delim('[')
		}
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return false
		}
	}
	return false
}
