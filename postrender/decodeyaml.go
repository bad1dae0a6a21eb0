package postrender

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// YAML is the text of a value. A rules file, or JSON, may also give the value itself.
type YAML string

// documents parses y, and leaves out the documents that are empty.
func (y YAML) documents() ([]*yamledit.Node, error) {
	roots, err := yamledit.ParseAll([]byte(y))
	return slices.DeleteFunc(roots, func(root *yamledit.Node) bool { return yamledit.TypeOf(root) == yamledit.Null }), err
}

// fillYAML takes a value, or a string that holds its text.
func (d decoder) fillYAML(target reflect.Value, n *yamledit.Node, name string) error {
	if yamledit.TypeOf(n) != yamledit.String {
		text, err := d.encodeExpanded([]*yamledit.Node{n})
		target.SetString(string(text))
		return err
	}
	text := YAML(n.Value)
	roots, err := text.documents()
	if err == nil && d.loader != nil {
		text, err = d.encodeExpanded(roots)
	}
	switch {
	case err != nil: // its line is one of the string, not of the file
		return yamledit.Errorf(n, "%s: %v", name, err)
	case len(roots) == 0:
		return yamledit.Errorf(n, "%s has no value", name)
	}
	target.SetString(string(text))
	return nil
}

// encodeExpanded expands variables after parsing, so that their text cannot become syntax.
func (d decoder) encodeExpanded(roots []*yamledit.Node) (YAML, error) {
	var documents [][]byte
	var err error
	for _, root := range roots {
		expanded := yamledit.Walk(root, func(_ string, n *yamledit.Node) *yamledit.Node {
			if err != nil || d.loader == nil || !strings.Contains(yamledit.Resolve(n).Value, "$") {
				return n
			}
			value, expandErr := d.expandScalar(yamledit.Resolve(n))
			err = errorAt(n, expandErr)
			return value
		})
		documents = append(documents, yamledit.Encode(expanded))
	}
	return YAML(bytes.Join(documents, []byte("---\n"))), err
}

// expandScalar returns a string, unless a tag such as !!int asks for another type.
func (d decoder) expandScalar(n *yamledit.Node) (*yamledit.Node, error) {
	text, err := d.loader.expand(n.Value)
	if err != nil {
		return n, err
	}
	want := yamledit.TypeOf(n)
	if want == yamledit.String {
		return yamledit.NewStyled(text, n.Style), nil
	}
	typed := yamledit.NewPlain(text)
	if yamledit.TypeOf(typed) != want {
		return n, fmt.Errorf("%s is not %s", n.Value, want)
	}
	return typed, nil
}

// fileField is a key of a rule, such as patch, and its twin that names a file.
type fileField struct {
	key          string
	text         *YAML
	file         *string
	hasVariables bool
}

// readFileField replaces the name of a file, which stands at n, by its text.
func (d decoder) readFileField(field fileField, n *yamledit.Node) error {
	if *field.file == "" {
		return nil
	}
	if *field.text != "" {
		return yamledit.Errorf(n, "a rule takes %[1]s or %[1]sFile, not both", field.key)
	}
	path := d.locate(*field.file)
	text, err := d.readYAML(path, field.hasVariables)
	if err != nil {
		return errorAt(n, yamledit.InFile(path, err))
	}
	*field.text = text + "\n" // so that an empty file still counts as given
	*field.file = ""
	return nil
}

func (d decoder) readYAML(path string, hasVariables bool) (YAML, error) {
	data, err := d.loader.read(path)
	if err != nil {
		return "", err
	}
	text := YAML(data)
	roots, err := text.documents()
	if err != nil || !hasVariables {
		return text, err
	}
	return d.encodeExpanded(roots)
}

// locate returns the path of a file that the rules file names.
func (d decoder) locate(name string) string {
	path := filepath.FromSlash(name)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(d.path), path)
}
