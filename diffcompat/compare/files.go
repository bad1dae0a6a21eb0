package compare

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/resource"
)

// File is a stream of rendered manifests.
type File struct {
	// Name is its path below the folder that was read, with slashes. It is empty for a lone stream.
	Name string
	Data []byte
}

// ReadFiles reads a file or a pipe, or the YAML and JSON files below a folder.
// It passes over hidden files and folders, such as .git.
func ReadFiles(root string) ([]File, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		data, err := manifest.ReadFile(root)
		return []File{{Data: data}}, err
	}
	var files []File
	size := 0
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		isHidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			return err
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case isHidden || entry.IsDir():
			return nil
		}
		data, err := readManifest(filepath.Join(root, name))
		size += len(data)
		if size > manifest.MaxSize {
			return manifest.ErrTooLarge
		}
		if len(data) > 0 {
			files = append(files, File{Name: name, Data: data})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	return files, nil
}

// readManifest returns nothing for a file that is no manifest. Helm keeps the
// name of a template, which may end in .tpl or in nothing, so its comment counts too.
func readManifest(file string) ([]byte, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a link to a folder, which is not followed; compare that folder itself", file)
	}
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file)))
	isTemplate := strings.Contains(filepath.ToSlash(file), "/templates/")
	if !info.Mode().IsRegular() || !isManifest && !isTemplate {
		return nil, nil
	}
	data, err := manifest.ReadFile(file)
	if !isManifest && !strings.Contains(string(data), manifest.SourcePrefix) {
		return nil, err
	}
	return data, err
}

// Files compares two renders that may each hold many releases, as those of
// "helmfile template" do, written to one stream or to a folder.
//
// Objects of one name are told apart by their namespace, by the folder that
// Helm wrote them to, by their file and release label, and lastly by their order.
// One that states no namespace or label goes by the other objects of its release.
func Files(old, next []File, o Options) (*Result, error) {
	c, err := newComparison(o)
	if err != nil {
		return nil, err
	}
	before, err := parseFiles(old)
	if err != nil {
		return nil, fmt.Errorf("reading the old manifests: %w", err)
	}
	after, err := parseFiles(next)
	if err != nil {
		return nil, fmt.Errorf("reading the new manifests: %w", err)
	}
	before, after = c.selected(before), c.selected(after)
	if !areLaidOutByRelease(before, after) {
		for _, r := range slices.Concat(before, after) {
			r.Release = ""
		}
	}
	c.homes = findHomes(before, after)
	c.fillInNamespaces(before, after)
	c.origins = map[*resource.Resource]string{}
	c.nameOrigins(before)
	c.nameOrigins(after)
	identities := slices.Concat(c.byOrigin(before, after), c.comparer.ByKey(before, after))
	result, err := c.run(before, after, identities)
	if err == nil && isEmpty(old) && isEmpty(next) {
		// A shell does not report that the command in <(...) has failed.
		result.Add(Finding{Kind: Warning, Reason: "both renders are empty, so nothing was compared"})
	}
	return result, err
}

func isEmpty(render []File) bool {
	return !slices.ContainsFunc(render, func(file File) bool { return len(file.Data) > 0 })
}

func parseFiles(files []File) ([]*resource.Resource, error) {
	sizes := make([]manifest.Document, len(files))
	for i, file := range files {
		sizes[i].Text = file.Data
	}
	byFile := make([][]*resource.Resource, len(files))
	err := manifest.Each(sizes, func(i int) (err error) {
		name := files[i].Name
		byFile[i], err = objectdiff.ReadAll(files[i].Data)
		if err != nil && name != "" {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, r := range byFile[i] {
			r.File = withoutHelmfileHash(name)
			r.Release = releaseFolder(r.File, r.Source)
		}
		return err
	})
	return slices.Concat(byFile...), err
}

// releaseFolder returns the --output-dir below which Helm wrote a template, if it did.
func releaseFolder(file, source string) string {
	folder, found := strings.CutSuffix(file, "/"+source)
	if !found {
		return ""
	}
	return folder
}

// withoutHelmfileHash takes the hash out of the folder that helmfile makes for a
// release. The hash is of the checkout's path, so two checkouts differ in it.
//
//	helmfile-1a2b3c4d-shop/a.yaml → shop/a.yaml
//	apps-1a2b3c4d-shop/a.yaml     → apps/shop/a.yaml
func withoutHelmfileHash(file string) string {
	parts := strings.Split(file, "/")
	folders := parts[:len(parts)-1]
	for i, folder := range folders {
		helmfile, release, found := cutAtHash(folder)
		if found {
			parts[i] = helmfile + "/" + release
			return strings.TrimPrefix(strings.Join(parts, "/"), "helmfile/")
		}
	}
	return file
}

// cutAtHash cuts a name around its first inner word of eight hex digits.
func cutAtHash(name string) (before, after string, found bool) {
	const hashLength = 8
	words := strings.Split(name, "-")
	for i := 1; i < len(words)-1; i++ {
		isHash := len(words[i]) == hashLength && strings.Trim(words[i], "0123456789abcdef") == ""
		if isHash {
			return strings.Join(words[:i], "-"), strings.Join(words[i+1:], "-"), true
		}
	}
	return "", "", false
}

// areLaidOutByRelease is false if one side is a folder of releases and the other is not.
func areLaidOutByRelease(before, after []*resource.Resource) bool {
	hasRelease := func(r *resource.Resource) bool { return r.Release != "" }
	if len(before) == 0 || len(after) == 0 {
		return true
	}
	return slices.ContainsFunc(before, hasRelease) == slices.ContainsFunc(after, hasRelease)
}

func (c *comparison) nameOrigins(resources []*resource.Resource) {
	count := map[string]int{}
	for _, r := range resources {
		count[c.comparer.Key(r)]++
	}
	for _, r := range resources {
		if count[c.comparer.Key(r)] > 1 {
			c.origins[r] = strings.TrimSpace(r.File + " " + c.homes[r].label)
		}
	}
}

// byOrigin returns identities that pair objects of one key by where they come
// from. To pair them by value would hide two releases that swap their values.
func (c *comparison) byOrigin(before, after []*resource.Resource) []objectdiff.Identity {
	origin := func(r *resource.Resource) string {
		return fmt.Sprintln(c.comparer.Key(r), r.File, r.Source, c.homes[r], r.Hook, r.Parsed.Name())
	}
	surplus := map[string]int{}
	for _, r := range before {
		surplus[origin(r)]++
	}
	for _, r := range after {
		surplus[origin(r)]--
	}
	inOrder := func(r *resource.Resource) string {
		if surplus[origin(r)] != 0 {
			return "" // one was added or removed, so order says nothing
		}
		return origin(r)
	}
	sameText := func(r *resource.Resource) string { return origin(r) + string(r.Text) }
	return []objectdiff.Identity{inOrder, sameText, origin}
}
