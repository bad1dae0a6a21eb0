package postrender

import (
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Loader reads rules files.
type Loader struct {
	// LookupEnv supplies ${VARIABLES}. If it is nil, none is set.
	LookupEnv func(name string) (string, bool)
	// ReadFile reads the rules file and its patch files. If it is nil, they come from disk.
	ReadFile func(path string) ([]byte, error)
	// NoVolatile leaves out volatileAnnotations and ci, so their variables need not be set.
	NoVolatile bool
}

// Load reads and checks a rules file. Its errors give the file and the line.
func (l Loader) Load(path string) (Rules, error) {
	var rules Rules
	text, err := l.read(path)
	if err != nil {
		return rules, err
	}
	doc, err := yamledit.Parse(text)
	if err == nil {
		root := doc.Root
		if l.NoVolatile {
			root = yamledit.Without(yamledit.Without(root, "volatileAnnotations"), "ci")
		}
		err = decoder{l, path}.decode(root, "the file", reflect.ValueOf(&rules).Elem())
	}
	return rules, yamledit.InFile(path, err)
}

func (l Loader) read(path string) ([]byte, error) {
	read := l.ReadFile
	if read == nil {
		read = manifest.ReadFile
	}
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	return manifest.Decode(data)
}

// finishRule reads the patch files of a rule, and checks the whole.
func (d decoder) finishRule(rule *Rule, n *yamledit.Node) error {
	rule.origin = fmt.Sprintf("%s:%d", d.path, n.Line)
	for _, p := range []struct {
		key  string
		file *string
		text *YAML
	}{{"patch", &rule.PatchFile, &rule.Patch}, {"jsonPatch", &rule.JSONPatchFile, &rule.JSONPatch}} {
		if *p.file == "" {
			continue
		}
		at := yamledit.Get(n, p.key+"File")
		if *p.text != "" {
			return yamledit.Errorf(at, "a rule takes %[1]s or %[1]sFile, not both", p.key)
		}
		path := filepath.FromSlash(*p.file)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(d.path), path)
		}
		text, err := d.read(path)
		if err == nil {
			_, err = yamledit.Parse(text)
		}
		if err != nil {
			return yamledit.Errorf(at, "%v", yamledit.InFile(path, err))
		}
		*p.text, *p.file = YAML(text)+"\n", ""
	}
	_, err := rule.compile()
	return errorAt(n, err)
}
