package helm4fix

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Sources knows the text that a stream is rendered from, and so can tell of
// damage that leaves no trace in the stream. The zero value is ready for use.
type Sources struct {
	// riskyAnywhere is set by a risk that any template may bring into the stream.
	riskyAnywhere bool
	// riskyTemplates has the base names of templates whose risk is their own.
	riskyTemplates map[string]bool
	// blockKeys has the keys that the sources give a | or > scalar, as in "key:".
	blockKeys map[string]bool
	// likelyDamaged has the templates that Helm 4 would probably damage, if they render.
	likelyDamaged []string
}

// Add takes in a file of the chart, a file of values, or a --set argument.
func (s *Sources) Add(name string, content []byte) {
	if s.blockKeys == nil {
		s.blockKeys = map[string]bool{}
		s.riskyTemplates = map[string]bool{}
	}
	content, err := manifest.Decode(content)
	if err != nil {
		s.riskyAnywhere = true
		return
	}
	isLikelyDamaged := false
	for header := range blockHeaders(content) {
		s.blockKeys[header.key()] = true
		isLikelyDamaged = isLikelyDamaged || isTemplate(name) && header.suggestsDamage()
	}
	if isLikelyDamaged {
		s.likelyDamaged = append(s.likelyDamaged, name)
	}
	switch {
	case !invitesHiddenDamage(content):
	case rendersOnlyItself(name, content):
		s.riskyTemplates[path.Base(name)] = true
	default:
		s.riskyAnywhere = true
	}
}

// SuggestsDamage guesses, before there is a stream, whether a plain render will
// be needed, so that it can start early. It may be wrong either way.
//
// Many templates are off, so previous is asked for the last deploy's manifest
// and hooks. It gives none if there was no such deploy.
func (s *Sources) SuggestsDamage(previous func() []byte) bool {
	if s.riskyAnywhere || len(s.likelyDamaged) == 0 {
		return s.riskyAnywhere
	}
	deployed := previous()
	return len(deployed) == 0 || slices.ContainsFunc(s.likelyDamaged, func(name string) bool {
		inChart := name[strings.LastIndex(name, "templates/"):] // a subchart may be an archive, or have an alias
		return bytes.Contains(deployed, []byte("/"+inChart+"\n"))
	})
}

// suggestsDamage is for a header in a template.
func (h blockHeader) suggestsDamage() bool {
	endsBare := h.stripsNewlines() || !bytes.HasSuffix(h.below, newline) || bytes.HasSuffix(h.below, []byte("-}}\n"))
	return h.keepsNewlines() || endsBare && h.endsTemplate()
}

// endsTemplate reports whether only the scalar's lines and template actions follow the header.
func (h blockHeader) endsTemplate() bool {
	for line := range bytes.Lines(h.below) {
		indent := indentOf(line)
		if indent <= indentOf(h.before) && !startsWithAny(line[indent:], "{\r\n") {
			return false
		}
	}
	return true
}

// MayHideDamage reports whether Helm 4 may have damaged the stream, which it
// rendered from these sources, in a way that [MayBeDamaged] cannot see.
func (s *Sources) MayHideDamage(stream []byte) bool {
	docs, _, err := manifest.Split(stream)
	if err != nil || s.riskyAnywhere {
		return true
	}
	for _, doc := range docs {
		template := filenameOf(doc.Text)
		if template == "" || s.riskyTemplates[path.Base(template)] {
			return true
		}
		// A header that no source spells out comes from toYaml, and may have been |+.
		if _, header := lastValue(doc.Text); header != nil && !s.blockKeys[header.key()] {
			return true
		}
	}
	return false
}

func (h blockHeader) key() string { return string(bytes.Trim(h.before, " \t")) }

// isTemplate is false for a partial, such as _helpers.tpl.
func isTemplate(name string) bool {
	return strings.Contains("/"+name, "/templates/") && !strings.HasPrefix(path.Base(name), "_")
}

func rendersOnlyItself(name string, content []byte) bool {
	return isTemplate(name) && !bytes.Contains(content, []byte(`define "`))
}

// invitesHiddenDamage searches a template, values or a plain render for what
// Helm 4 changes without a trace.
func invitesHiddenDamage(text []byte) bool {
	return mayNameList(text) ||
		mayKeepNewlines(text) ||
		mayHaveBareTag(text) ||
		namesKyamlAnnotation(text) ||
		mayRepeatAnnotations(text)
}

// mayNameList looks for List or ResourceList as a whole value.
func mayNameList(text []byte) bool {
	const quotes = "\"'`"
	return holds(text, "List", func(h hit) bool {
		before := bytes.TrimRight(bytes.TrimSuffix(h.before, []byte("Resource")), " \t")
		after := bytes.TrimLeft(h.after, " \t")
		if len(before) == 0 {
			return false // the end of a wrapped sentence
		}
		return endsWithAny(before, ":=}"+quotes) && startsWithAny(after, `,#{}\`+quotes) && !isCommentLine(before)
	})
}

func mayKeepNewlines(text []byte) bool {
	for header := range blockHeaders(text) {
		if header.keepsNewlines() && !isCommentLine(header.before) {
			return true
		}
	}
	return false
}

// mayRepeatAnnotations looks for two annotations keys in an object's metadata.
func mayRepeatAnnotations(text []byte) bool {
	return holds(text, "metadata:", func(h hit) bool {
		return len(h.before) == 0 && countKey(h.below, "annotations:") > 1
	})
}

// countKey counts the lines that start with key in the map that text starts with.
func countKey(text []byte, key string) int {
	count, margin := 0, 0
	for line := range bytes.Lines(text) {
		indent := indentOf(line)
		if startsWithAny(line[indent:], "{#\r\n") {
			continue
		}
		if indent == 0 {
			break
		}
		if margin == 0 {
			margin = indent
		}
		if indent == margin && bytes.HasPrefix(line[indent:], []byte(key)) {
			count++
		}
	}
	return count
}
