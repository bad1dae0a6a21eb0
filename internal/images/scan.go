package images

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// scan adds the images in a string, the value of key. The string may be one
// image, an argument, a script or a whole file.
func (f *search) scan(n *yamledit.Node, key string) {
	n = yamledit.Resolve(n)
	if !strings.ContainsAny(n.Value, ":/.") || yamledit.TypeOf(n) != yamledit.String || n.Tag == "!!binary" {
		return
	}
	id := keyedText{key: key, text: n}
	if f.barren[id] {
		return
	}
	s := scanner{search: f, node: n, text: n.Value, outerKey: key, listKey: key}
	s.holdsPod = strings.Contains(s.text, "containers:") || strings.Contains(s.text, `"containers"`)
	start, foundBefore := 0, len(f.found)
	for line := range strings.Lines(s.text) {
		s.scanLine(start, start+len(line))
		start += len(line)
	}
	if len(f.found) == foundBefore && len(s.text) >= longText {
		if f.barren == nil {
			f.barren = map[keyedText]bool{}
		}
		f.barren[id] = true
	}
}

// longText is the size from which it pays to remember a text.
const longText = 256

// scanner reads one string word by word, and knows which key each word is the value of.
type scanner struct {
	*search
	node     *yamledit.Node
	text     string
	outerKey string // whose value the whole string is
	listKey  string // the last key that had no value on its own line
	holdsPod bool
	// block is the key such as "image" or "images" under which the line is indented, if any.
	block       string
	blockIndent int
}

func (s *scanner) scanLine(start, end int) {
	line := strings.TrimSpace(s.text[start:end])
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
		return
	}
	indent := strings.Index(s.text[start:end], line)
	if line != "" && indent <= s.blockIndent || strings.HasPrefix(line, "- ") {
		s.block = ""
	}
	key := s.listKey
	endsWithKey := false
	for {
		from, to := s.nextWord(start, end)
		if from == to {
			break
		}
		if key != "" && !isPlainGap(s.text[start:from]) {
			key = "" // a template or an expression starts, and the word is no plain value
		}
		word := s.text[from:to]
		start = to
		endsWithKey = s.isKey(word, to)
		switch {
		case strings.Contains(word, "://"):
			start = endOfURL(s.text[:end], to)
			key = ""
		case s.consider(from, to, key):
		case endsWithKey || isFlag(word) && word != "-":
			key = strings.TrimRight(word, ":")
		case word != "-" && word != ":":
			key = ""
		}
	}
	switch {
	case endsWithKey:
		s.listKey = key
		if mayHint(key) && hintOf(key) == imageHint {
			s.block = key
			s.blockIndent = indent + len(line) - len(strings.TrimLeft(line, "- "))
		}
	case !strings.HasPrefix(line, "-") && !strings.HasSuffix(line, ","):
		s.listKey = ""
	}
}

// isPlainGap reports whether only quotes and punctuation stand between a key and a word.
func isPlainGap(gap string) bool {
	for i := range len(gap) {
		switch gap[i] {
		case ' ', '\t', '"', '\'', '\\', '=', ',', '[':
		default:
			return false
		}
	}
	return true
}

// nextWord returns the bounds of the next run of characters that an image may hold.
func (s *scanner) nextWord(start, end int) (from, to int) {
	from = start
	for from < end && !isWordByte(s.text[from]) {
		if s.text[from] == '\\' && from+1 < end {
			from++ // the n of \n belongs to no word
		}
		from++
	}
	to = from
	for to < end && isWordByte(s.text[to]) {
		to++
	}
	return from, to
}

func isWordByte(c byte) bool {
	switch c {
	case '.', '_', '-', '/', ':', '@', '+':
		return true
	}
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c >= 0x80
}

// isKey knows `key:`, `"key":`, `key=` and `key = `.
func (s *scanner) isKey(word string, end int) bool {
	if strings.HasSuffix(word, ":") {
		return word != ":"
	}
	for ; end < len(s.text); end++ {
		switch s.text[end] {
		case '"', '\'', '\\', ' ':
		case ':', '=':
			return true
		default:
			return false
		}
	}
	return false
}

func endOfURL(text string, from int) int {
	length := strings.IndexAny(text[from:], " \t\"'")
	if length < 0 {
		return len(text)
	}
	return from + length
}

// consider adds the word between from and to if it is an image, and reports whether it is.
func (s *scanner) consider(from, to int, key string) bool {
	word := s.text[from:to]
	if s.block != "" {
		key = keyWithin(s.block, key)
	}
	if !mayBeImage(word, key) || s.continuesAnExpression(from) {
		return false
	}
	site, v := s.readWord(from, to, key)
	if v == notAnImage {
		return false
	}
	site.Node = s.node
	site.start = from
	site.end = from + len(site.String())
	s.add(site, v)
	return true
}

// continuesAnExpression reports whether the word at from is the end of something longer, as in $(REGISTRY)/a/b.
func (s *scanner) continuesAnExpression(from int) bool {
	return from > 0 && strings.IndexByte("$})*%^~\\", s.text[from-1]) >= 0
}

// isFollowedBy reports whether one of chars stands right after the word that ends at to.
func (s *scanner) isFollowedBy(to int, chars string) bool {
	return to < len(s.text) && strings.IndexByte(chars, s.text[to]) >= 0
}

// readWord returns what the word would name if it were an image, and whether it is one.
func (s *scanner) readWord(from, to int, key string) (Site, verdict) {
	word := s.text[from:to]
	hint := s.hintFor(key, from, to)
	switch {
	case hint == folderHint || hint == hubHint:
		folder := strings.TrimSuffix(word, "/")
		return Site{Reference: Reference{Name: folder}, IsFolder: true}, judgeFolder(folder, hint)
	case s.isFollowedBy(to, "${%"):
		return readWithTemplatedTag(word, hint)
	case s.isFollowedBy(to, "*="): // it selects images, as a pattern or the OLD of OLD=NEW
		return Site{}, notAnImage
	}
	site := Site{Reference: Parse(word)}
	site.TagIsElsewhere = hint == repositoryHint && site.Name == word
	isOfEmbeddedContainer := key == "image" && s.holdsPod && s.isWholeValue(from, to)
	switch {
	case isOfEmbeddedContainer && site.isValid() && !namesNothing(word):
		return site, sure
	case site.String() != word: // it ends in a stray : or @
		return Site{}, notAnImage
	}
	return site, s.judgeWhole(site.Reference, hint)
}

// readWithTemplatedTag reads the "a/b:" of a/b:$(TAG).
func readWithTemplatedTag(word string, hint hint) (Site, verdict) {
	name := Parse(word).Name
	if name == word { // the template is part of the name
		return Site{}, notAnImage
	}
	site := Site{Reference: Reference{Name: name}, TagIsElsewhere: true}
	return site, judge(Reference{Name: name, Tag: "any"}, hint)
}

// mayBeImage quickly rules out most words.
func mayBeImage(word, key string) bool {
	switch {
	case key == "image" || strings.Contains(word, "/"):
		return true
	case word == ":":
		return false
	}
	return (strings.Contains(word, ":") || strings.Contains(word, ".")) && mayHint(key)
}

// isWholeValue reports whether the word follows its key directly, and nothing more of the value follows it.
func (s *scanner) isWholeValue(from, to int) bool {
	before := strings.TrimRight(s.text[:from], " \"'")
	after := strings.TrimLeft(s.text[to:], " \"'\r")
	return strings.HasSuffix(before, ":") && (after == "" || strings.IndexByte("\n,}#", after[0]) >= 0)
}

func namesNothing(word string) bool {
	return slices.Contains([]string{istioPlaceholder, "null", "none", "true", "false"}, word) || strings.HasSuffix(word, ":") || !hasLetter(word)
}

// judgeWhole adds to [judge] what the kind of object tells.
func (s *scanner) judgeWhole(ref Reference, hint hint) verdict {
	isBare := ref.Tag == "" && ref.Digest == "" && !hasHost(ref.Name)
	isInput := s.isUnder("env") || s.isUnder("args")
	if isBare && s.isCustom && !isInput && s.isAboutMachines() {
		return notAnImage
	}
	return judge(ref, hint)
}

// isAboutMachines reports whether the object, or a key above the text, is for
// virtual machines. Those have images such as debian-cloud/debian-12.
func (f *search) isAboutMachines() bool {
	context := f.groupAndKind
	for _, step := range f.steps {
		context += " " + step.key
	}
	return containsAny(strings.ToLower(context), "machine", "compute", "disk", "boot", "nodeclass", "nodepool", "crossplane", "upbound", "cnrm", "openstack")
}

// hintFor reads a key in the light of the lines around it, and of the key of the whole string.
func (s *scanner) hintFor(key string, from, to int) hint {
	const nearby = 120
	around := s.text[max(0, from-nearby):min(len(s.text), to+nearby)]
	isAboutImages := strings.Contains(around, "image:") || strings.Contains(around, `"image"`)
	switch {
	case key == "repository" && isAboutImages:
		return repositoryHint
	case key == "registry" && isAboutImages:
		return folderHint
	}
	own := hintOf(key)
	if own == noHint && hintOf(s.outerKey) == imageHint {
		return weakHint // as in KAFKA_IMAGES, whose lines are VERSION=IMAGE
	}
	return own
}
