package helmfile

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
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
		queue = append(queue, stateFilesAt(state.children...)...)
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
