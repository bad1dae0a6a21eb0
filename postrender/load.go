package postrender

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// maxRulesFiles stops a cycle that links hide, in which each turn has a new path.
const maxRulesFiles = 1000

// Loader reads rules files.
type Loader struct {
	// LookupEnv supplies ${VARIABLES}. If it is nil, none is set.
	LookupEnv func(name string) (string, bool)
	// Vars are variables that win over LookupEnv.
	Vars map[string]string
	// Release and Namespace supply ${release.name} and ${release.namespace}.
	Release, Namespace string
	// ReadFile reads each rules file, and the files that its rules name.
	// If it is nil, they come from disk.
	ReadFile func(path string) ([]byte, error)
	// NoVolatile leaves out volatileAnnotations and ci, so their variables need not be set.
	NoVolatile bool
	// OnlyDiff reads just include, diff and podTemplates, so the variables of the other keys need not be set.
	OnlyDiff bool
}

// Load reads and checks rules files, as if each included the one before it.
// Its errors give the file and the line.
func (l Loader) Load(paths ...string) (Rules, error) {
	stack := l.newStack()
	for _, path := range paths {
		if err := stack.addFile(path); err != nil {
			return Rules{}, err
		}
	}
	return stack.rules, nil
}

// LoadNode reads rules that are parsed already, as if they were the file at
// path: errors give that name, and other files are relative to its folder.
func (l Loader) LoadNode(path string, root *yaml.Node) (Rules, error) {
	if root != nil && root.Kind == yaml.DocumentNode && len(root.Content) == 1 {
		root = root.Content[0]
	}
	stack := l.newStack()
	if err := stack.add(path, root); err != nil {
		return Rules{}, err
	}
	return stack.rules, nil
}

func (l Loader) unreadKeys() []string {
	switch {
	case l.OnlyDiff:
		all := jsonKeys(reflect.TypeFor[Rules]())
		read := []string{"include", "diff", "podTemplates"}
		return slices.DeleteFunc(all, func(key string) bool { return slices.Contains(read, key) })
	case l.NoVolatile:
		return []string{"volatileAnnotations", "ci"}
	}
	return nil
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

// identify gives one file one name, however its path is written.
func (l Loader) identify(path string) string {
	if l.ReadFile == nil {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// fileStack gathers the rules of several files, the weakest first.
type fileStack struct {
	loader Loader
	rules  Rules
	// seen has the identity of each file that is read or being read.
	seen map[string]bool
	// open is the chain of includes that leads to the current file.
	open []string
}

func (l Loader) newStack() *fileStack {
	return &fileStack{loader: l, seen: map[string]bool{}}
}

// fileError is a fault that already names its rules file and line.
type fileError struct{ error }

// addFile passes over a file that it has added before, so that its rules run once.
func (s *fileStack) addFile(path string) error {
	identity := s.loader.identify(path)
	if s.seen[identity] {
		return s.checkCycle(path)
	}
	if len(s.seen) == maxRulesFiles {
		return fmt.Errorf("more than %d rules files are included", maxRulesFiles)
	}
	s.seen[identity] = true
	text, err := s.loader.read(path)
	if err != nil {
		return err
	}
	doc, err := yamledit.Parse(text)
	if err != nil {
		return fileError{yamledit.InFile(path, err)}
	}
	return s.add(path, doc.Root)
}

func (s *fileStack) checkCycle(path string) error {
	identity := s.loader.identify(path)
	start := slices.IndexFunc(s.open, func(open string) bool { return s.loader.identify(open) == identity })
	if start < 0 {
		return nil
	}
	return fmt.Errorf("a cycle: %s includes %s", strings.Join(s.open[start:], " includes "), path)
}

// add puts the files that root includes on the stack, and then root.
func (s *fileStack) add(path string, root *yamledit.Node) error {
	s.open = append(s.open, path)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	root = yamledit.WithoutKeys(root, s.loader.unreadKeys()...)
	d := decoder{loader: &s.loader, path: path}
	var own Rules
	if err := d.decodeInto(&own, root, "the file"); err != nil {
		return fileError{yamledit.InFile(path, err)}
	}
	for _, name := range own.Include {
		err := s.addFile(d.locate(name))
		if _, located := errors.AsType[fileError](err); located {
			return err
		}
		if err != nil {
			return fileError{yamledit.InFile(path, yamledit.Errorf(yamledit.Get(root, "include"), "include: %v", err))}
		}
	}
	s.rules.stack(own, root)
	if err := s.rules.validateStamps(); err != nil {
		return fileError{yamledit.InFile(path, errorAt(root, err))}
	}
	return nil
}

// stack puts a later file's rules on top of r. Lists add up, and the keys that
// the file writes win. root tells a false that it writes from one that it leaves out.
func (r *Rules) stack(later Rules, root *yamledit.Node) {
	writes := func(keys ...string) bool {
		return yamledit.TypeOf(yamledit.Get(root, keys...)) != yamledit.Null
	}
	r.overrideStamps(later)
	if writes("ci") {
		r.CI = later.CI
	}
	if writes("crds") {
		r.CRDs = later.CRDs
	}
	if writes("diff", "live") {
		r.Diff.Live = later.Diff.Live
	}
	if writes("diff", "strict") {
		r.Diff.Strict = later.Diff.Strict
	}
	r.Diff.Ignore = append(r.Diff.Ignore, later.Diff.Ignore...)
	r.Diff.Mask = append(r.Diff.Mask, later.Diff.Mask...)
	r.PodTemplates = append(r.PodTemplates, later.PodTemplates...)
	r.Rules = append(r.Rules, later.Rules...)
}
