package argocd

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/chart"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Helm loads whatever file or URL a chart's schema refers to, and its errors
// quote what it read. A schema at a URL may refer to a file in turn. So a
// reference must provably stay in the repository. Helm's schema library could
// tell exactly, but linking it would slow the start of every command.

const schemaFile = "values.schema.json"

// checkSchemas covers the chart and its subcharts, archives too.
func (r repository) checkSchemas() error {
	check := func(name string, content []byte) error {
		// Helm reads every chart's schema as if it lay in the root of the file system.
		location := &url.URL{Scheme: "file", Path: "/" + schemaFile}
		if err := r.checkSchema(content, location, map[string]bool{}); err != nil {
			return fmt.Errorf(`%s: %w; put what it refers to into the schema, or set the parameter skipSchemaValidation to "true"`, name, err)
		}
		return nil
	}
	content, err := r.readFile(filepath.Join(r.dir, schemaFile))
	if err == nil {
		err = check(schemaFile, content)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	subcharts := filepath.Join(r.dir, "charts")
	if info, err := os.Stat(subcharts); err != nil || !info.IsDir() {
		return nil
	}
	return chart.Walk(subcharts, func(name string, content []byte) error {
		if path.Base(name) != schemaFile {
			return nil
		}
		return check(path.Join("charts", name), content)
	})
}

// checkSchema follows the references to other files. seen has those that are checked already.
func (r repository) checkSchema(content []byte, location *url.URL, seen map[string]bool) error {
	root, err := parseSchema(content)
	if err != nil {
		return nil // Helm cannot read it either, and says why
	}
	s := schema{declared: map[string]bool{location.String(): true}}
	s.collect(root, scope{base: location, draft: modernDraft, isSchema: true})
	for _, ref := range s.references {
		target := ref.target
		switch {
		case target == nil:
			return fmt.Errorf("%s may lead outside the repository", ref)
		case target.Scheme == "urn", isMetaschema(target):
		case s.declared[target.String()] && ref.keyword != "$schema":
		case target.Scheme != "file":
			return fmt.Errorf("%s leads outside the repository", ref)
		case !seen[target.String()]:
			seen[target.String()] = true
			if err := r.checkReferredFile(target, seen); err != nil {
				return fmt.Errorf("%s: %w", ref, err)
			}
		}
	}
	return nil
}

func (r repository) checkReferredFile(location *url.URL, seen map[string]bool) error {
	file := filepath.FromSlash(location.Path)
	if !filepath.IsAbs(file) || file != filepath.Clean(file) {
		return r.outside(file) // to the system, .. after a link is not the folder that holds the link
	}
	content, err := r.readFile(file)
	if err != nil {
		return r.outside(file)
	}
	return r.checkSchema(content, location, seen)
}

// parseSchema reads the first JSON value, as the most lenient Helm does.
func parseSchema(content []byte) (*yamledit.Node, error) {
	content, err := manifest.Decode(content)
	if err != nil {
		return nil, err
	}
	var first json.RawMessage
	if err := json.NewDecoder(bytes.NewReader(content)).Decode(&first); err != nil {
		return nil, err
	}
	return yamledit.FromJSON(first)
}

func isMetaschema(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Host == "json-schema.org"
}

// schema is what a schema file declares, and what it refers to.
type schema struct {
	// declared has the URLs that every validator finds in the file itself.
	declared   map[string]bool
	references []reference
}

type reference struct {
	keyword, text string
	// target has no fragment. It is nil if validators may differ on it.
	target *url.URL
}

func (r reference) String() string {
	if u, err := url.Parse(r.text); err == nil && u.User != nil {
		return fmt.Sprintf("%s %q", r.keyword, u.Redacted())
	}
	return fmt.Sprintf("%s %q", r.keyword, r.text)
}

// draft is the version of JSON Schema, as far as it decides which $id counts.
type draft int

const (
	unknownDraft draft = iota // draft 4, which has no $id, or a custom one
	classicDraft              // drafts 6 and 7, which have no $defs and ignore what stands beside a $ref
	modernDraft
)

func draftOf(metaschema string) draft {
	_, name, _ := strings.Cut(strings.TrimSuffix(metaschema, "#"), "://json-schema.org/")
	switch name {
	case "draft-06/schema", "draft-07/schema":
		return classicDraft
	case "draft/2019-09/schema", "draft/2020-12/schema", "schema":
		return modernDraft
	}
	return unknownDraft
}

// scope is what a value inherits from those around it.
type scope struct {
	// base is what a relative reference starts from. It is nil if validators may differ on it.
	base  *url.URL
	draft draft
	// isSchema is true for the root and its definitions, where every validator looks for an $id.
	isSchema bool
}

// collect takes every map for a possible schema, since a pointer can lead to any of them.
func (s *schema) collect(n *yamledit.Node, outer scope) {
	for _, item := range yamledit.Items(n) {
		s.collect(item, scope{base: outer.base})
	}
	if yamledit.TypeOf(n) != yamledit.Map {
		return
	}
	own := s.enter(n, outer)
	for _, entry := range yamledit.Entries(n) {
		isReference := slices.Contains([]string{"$ref", "$dynamicRef", "$recursiveRef", "$schema"}, entry.Name)
		holdsDefinitions := entry.Name == "definitions" || entry.Name == "$defs" && own.draft == modernDraft
		switch {
		case isReference && yamledit.TypeOf(entry.Value) == yamledit.String:
			s.addReference(entry.Name, entry.Value.Value, own.base)
		case holdsDefinitions && own.isSchema && isMapOfMaps(entry.Value):
			for _, definition := range yamledit.Entries(entry.Value) {
				s.collect(definition.Value, own)
			}
		default:
			s.collect(entry.Value, scope{base: own.base})
		}
	}
}

func isMapOfMaps(n *yamledit.Node) bool {
	isOther := func(entry yamledit.Entry) bool { return yamledit.TypeOf(entry.Value) != yamledit.Map }
	return yamledit.TypeOf(n) == yamledit.Map && !slices.ContainsFunc(yamledit.Entries(n), isOther)
}

// enter returns the scope inside the map n, and notes the URL that n declares.
func (s *schema) enter(n *yamledit.Node, outer scope) scope {
	own := outer
	if metaschema := yamledit.Get(n, "$schema"); metaschema != nil {
		own.draft = min(own.draft, draftOf(metaschema.Value))
	}
	if movesBase(yamledit.Get(n, "id")) { // the name that draft 4 has for $id, and that an old Helm prefers
		own.base = nil
		return own
	}
	id := yamledit.Get(n, "$id")
	if !movesBase(id) {
		return own
	}
	counts := own.draft == modernDraft || own.draft == classicDraft && yamledit.Get(n, "$ref") == nil
	own.base = nil
	if counts && own.isSchema && isWholeFile(n, id) {
		own.base = resolve(outer.base, id.Value)
	}
	if own.base != nil {
		s.declared[own.base.String()] = true
	}
	return own
}

// isWholeFile reports whether an $id has no fragment, and no other id to compete with.
func isWholeFile(n, id *yamledit.Node) bool {
	_, fragment, _ := strings.Cut(id.Value, "#")
	return fragment == "" && yamledit.Get(n, "id") == nil
}

func movesBase(id *yamledit.Node) bool {
	return yamledit.TypeOf(id) == yamledit.String && !isLocal(id.Value)
}

// isLocal reports whether a reference stays in the schema that holds it.
func isLocal(text string) bool { return text == "" || strings.HasPrefix(text, "#") }

func (s *schema) addReference(keyword, text string, base *url.URL) {
	if isLocal(text) {
		return
	}
	if keyword == "$schema" {
		base = nil // it is loaded as it is written, before any $id is known
	}
	s.references = append(s.references, reference{keyword: keyword, text: text, target: resolve(base, text)})
}

// resolve returns the URL that text names, without its fragment, or nil.
func resolve(base *url.URL, text string) *url.URL {
	text, _, _ = strings.Cut(text, "#")
	target, err := url.Parse(text)
	switch {
	case err != nil:
		return nil
	case target.IsAbs():
		return target
	case base == nil || base.Opaque != "":
		return nil
	}
	return base.ResolveReference(target)
}
