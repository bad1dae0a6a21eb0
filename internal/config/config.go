// Package config puts together the rules files, the environment and the flags.
package config

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helmfile"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// Flags are the flags of every command that stamps.
type Flags struct {
	Labels, Annotations, Volatile []string
	Rules, Vars                   []string
	// CI is nil if the flag is not given.
	CI      *bool
	Explain bool
}

// Request says where a configuration comes from.
type Request struct {
	Flags Flags
	Env   helm.Env
	// Log gets warnings, and the lines of --explain.
	Log io.Writer
	// Release is the release's name, if known. Namespace, if set, is asked only when there is a rules file.
	Release   string
	Namespace func() string

	// Loader and Root confine the rules to a repository. By default the rules
	// see all of Env, and are looked for as [Search] describes.
	Loader *postrender.Loader
	Root   string
}

// Layer is the stamps from one place.
type Layer struct {
	Origin string
	postrender.Rules
}

// Config is the rules files, the environment and the flags.
type Config struct {
	// Rules is all of them together.
	Rules postrender.Rules
	Files []string
	// Layers are in order of strength. The first is the rules files, if there are any.
	Layers []Layer
	// CIOrigin is what set Rules.CI.
	CIOrigin string
	options  postrender.Options
}

// Load reads the configuration for the working folder.
func Load(r Request) (*Config, error) {
	c := &Config{options: postrender.Options{Release: r.Release, LookupEnv: r.Env.Lookup, Log: r.Log, Explain: r.Flags.Explain}}
	if err := c.addFiles(r); err != nil {
		return nil, err
	}
	if err := c.addEnvironment(r.Env); err != nil {
		return nil, err
	}
	if err := c.addFlags(r.Flags); err != nil {
		return nil, err
	}
	return c, nil
}

// LoadForDiff reads only the diff settings, so the variables of the other rules need not be set.
func LoadForDiff(r Request) (postrender.Rules, error) {
	r.Loader = &postrender.Loader{LookupEnv: r.Env.Lookup, OnlyDiff: true}
	var c Config
	err := c.addFiles(r)
	return c.Rules, err
}

// Add puts stamps over all that c has.
func (c *Config) Add(l Layer) {
	c.Layers = append(c.Layers, l)
	c.Rules = c.Rules.Override(l.Rules)
}

// Renderer checks the whole configuration, and returns what applies it.
func (c *Config) Renderer() (*postrender.Renderer, error) { return postrender.New(c.Rules, c.options) }

func (c *Config) addFiles(r Request) error {
	loader, err := r.newLoader()
	if err != nil {
		return err
	}
	c.Files, err = r.files()
	if err != nil || len(c.Files) == 0 {
		return err
	}
	if r.Namespace != nil {
		c.options.Namespace = r.Namespace()
	}
	loader.Namespace = c.options.Namespace
	c.Rules, err = loader.Load(c.Files...)
	c.CIOrigin = strings.Join(c.Files, ", ")
	c.Layers = []Layer{{Origin: c.CIOrigin, Rules: c.Rules}}
	return err
}

// newLoader returns what reads the rules, with the variables and the release's name.
func (r Request) newLoader() (postrender.Loader, error) {
	loader := postrender.Loader{LookupEnv: r.Env.Lookup}
	if r.Loader != nil {
		loader = *r.Loader
	}
	loader.Release = r.Release
	vars := map[string]string{}
	maps.Copy(vars, loader.Vars)
	for i, pair := range r.Flags.Vars {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return loader, fmt.Errorf("--var number %d must be NAME=VALUE", i+1)
		}
		vars[name] = value
	}
	loader.Vars = vars
	return loader, nil
}

// locate lets a relative path start where helmfile was started, if it is not in the working folder.
func (r Request) locate(path string) string {
	if _, err := os.Stat(path); err == nil || path == noFile {
		return path
	}
	return helmfile.Resolve(path, r.Env)
}

// noFile, in place of a rules file, asks for none.
const noFile = "none"

// files returns the rules files that the flags name, else the variable, else the search.
func (r Request) files() ([]string, error) {
	named := slices.DeleteFunc(slices.Clone(r.Flags.Rules), func(path string) bool { return path == "" })
	if fromEnv := r.Env.Get("HELM_STAMP_RULES"); len(named) == 0 && fromEnv != "" {
		named = []string{r.locate(fromEnv)}
	}
	if len(named) > 0 {
		return slices.DeleteFunc(named, func(path string) bool { return path == noFile }), nil
	}
	found, err := Search{Root: r.Root, Env: r.Env, Log: r.Log}.Find()
	if found == "" {
		return nil, err
	}
	return []string{found}, err
}
