package helmfile

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// IsOurBinary reports whether a value of helmBinary leads to helm-stamp.
func IsOurBinary(name string) bool { return strings.Contains(filepath.Base(name), "helm-stamp") }

// Survey returns the helmfiles in and below dir that have releases: those whose
// helmBinary is helm-stamp, and those that would run plain helm.
func Survey(dir string) (stamped, missed []string) {
	queue := topLevelFiles(dir)
	seen := map[string]bool{}
	for len(queue) > 0 {
		path := queue[0]
		queue = queue[1:]
		if seen[path] {
			continue
		}
		seen[path] = true
		state := readState(path, 0)
		queue = append(queue, state.children...)
		switch {
		case IsOurBinary(state.binary):
			stamped = append(stamped, path)
		case state.hasReleases:
			missed = append(missed, path)
		}
	}
	slices.Sort(missed)
	return stamped, missed
}

// topLevelFiles returns the files that have one of helmfile's usual names.
func topLevelFiles(dir string) []string {
	const deepest = 4
	var files []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return nil
		}
		relative, _ := filepath.Rel(dir, path)
		isTooDeep := strings.Count(relative, string(filepath.Separator)) >= deepest
		if entry.IsDir() && (isTooDeep || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		hasUsualName := strings.HasPrefix(entry.Name(), "helmfile.") || filepath.Base(filepath.Dir(path)) == defaultFolder
		if !entry.IsDir() && hasUsualName && isStateFile(path) {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func isStateFile(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".gotmpl"}, filepath.Ext(path))
}

// state is what a helmfile says, with its bases.
type state struct {
	binary      string
	hasReleases bool
	// children are under helmfiles:. They do not inherit helmBinary.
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
			s.children = append(s.children, pathsIn(section.Value, filepath.Dir(path))...)
		case "bases":
			for _, base := range pathsIn(section.Value, filepath.Dir(path)) {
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

// pathsIn returns the files that a list of paths, globs and folders names.
func pathsIn(list *yamledit.Node, dir string) []string {
	var files []string
	for _, item := range yamledit.Items(list) {
		if path := yamledit.Get(item, "path"); path != nil {
			item = path
		}
		pattern := resolve(dir, strings.ReplaceAll(yamledit.Text(item), templated, "*"))
		if isDir(pattern) {
			pattern = filepath.Join(pattern, "*")
		}
		matches, _ := filepath.Glob(pattern)
		files = append(files, slices.DeleteFunc(matches, func(path string) bool { return !isStateFile(path) })...)
	}
	return files
}
