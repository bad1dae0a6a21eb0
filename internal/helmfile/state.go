package helmfile

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

func isStateFile(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".gotmpl"}, filepath.Ext(path))
}

// state is what a helmfile says, with its bases.
type state struct {
	binary      string
	hasReleases bool
	// children are the paths, globs and folders under helmfiles:. They do not inherit helmBinary.
	children []string
}

func readState(path string, depth int) state {
	const deepest = 10
	var s state
	for _, section := range readSections(path) {
		switch section.Name {
		case "helmBinary":
			s.binary = yamledit.Text(section.Value)
		case "releases":
			s.hasReleases = true
		case "helmfiles":
			s.children = append(s.children, patternsIn(section.Value, filepath.Dir(path))...)
		case "bases":
			for _, base := range stateFilesAt(patternsIn(section.Value, filepath.Dir(path))...) {
				if depth < deepest {
					s.inherit(readState(base, depth+1))
				}
			}
		}
	}
	return s
}

func (s *state) inherit(base state) {
	if s.binary == "" {
		s.binary = base.binary
	}
	s.hasReleases = s.hasReleases || base.hasReleases
	s.children = append(s.children, base.children...)
}

// templated stands for a template action, whose result only helmfile knows.
const templated = "TEMPLATED"

// readSections returns the top-level keys of a helmfile. Each is parsed by itself,
// so that a template which is not YAML costs only its own section.
func readSections(path string) []yamledit.Entry {
	text, err := manifest.ReadFile(path)
	if err == nil {
		text, err = manifest.Decode(text)
	}
	if err != nil {
		return nil
	}
	if roots, err := yamledit.ParseAll(text); err == nil && !bytes.Contains(text, []byte("{{")) {
		var sections []yamledit.Entry
		for _, root := range roots {
			sections = append(sections, yamledit.Entries(root)...)
		}
		return sections
	}
	text = regexp.MustCompile(`(?m)^[ \t]*\{\{(?:[^}]|\}[^}])*\}\}[ \t\r]*$`).ReplaceAll(text, nil)
	text = regexp.MustCompile(`(?s)\{\{.*?\}\}`).ReplaceAllFunc(text, func(action []byte) []byte {
		if IsOurBinary(string(action)) {
			return []byte("helm-stamp")
		}
		return []byte(templated)
	})
	var sections []yamledit.Entry
	for _, section := range regexp.MustCompile(`(?m)^(\w+):.*(?:\n(?:[ \t#\r].*|- .*|$))*`).FindAllSubmatch(text, -1) {
		entry := yamledit.Entry{Name: string(section[1])}
		if doc, err := yamledit.Parse(section[0]); err == nil {
			entry.Value = yamledit.Get(doc.Root, entry.Name)
		}
		sections = append(sections, entry)
	}
	return sections
}

// patternsIn returns the paths, globs and folders in a list.
func patternsIn(list *yamledit.Node, dir string) []string {
	var patterns []string
	for _, item := range yamledit.Items(list) {
		if path := yamledit.Get(item, "path"); path != nil {
			item = path
		}
		patterns = append(patterns, resolve(dir, strings.ReplaceAll(yamledit.Text(item), templated, "*")))
	}
	return patterns
}

// stateFilesAt returns the helmfiles that paths, globs and folders name.
func stateFilesAt(patterns ...string) []string {
	var files []string
	for _, pattern := range patterns {
		if isDir(pattern) {
			pattern = filepath.Join(pattern, "*")
		}
		matches, _ := filepath.Glob(pattern)
		files = append(files, slices.DeleteFunc(matches, func(path string) bool { return !isStateFile(path) })...)
	}
	return files
}
