package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/postrender"
)

// stampFlags are the flags that every command that stamps takes.
type stampFlags struct {
	labels, annotations, volatile []string
	rules                         string
	ci, explain                   bool
	set                           *pflag.FlagSet
}

var stampFlagNames = []string{"add-label", "add-annotation", "add-volatile-annotation", "ci", "rules", "explain"}

func (f *stampFlags) register(flags *pflag.FlagSet) *pflag.FlagSet {
	flags.StringArrayVar(&f.labels, "add-label", nil, "label every object with `K=V`")
	flags.StringArrayVar(&f.annotations, "add-annotation", nil, "annotate every object with `K=V`")
	flags.StringArrayVar(&f.volatile, "add-volatile-annotation", nil, "annotate every object with `K=V`, which diffs ignore")
	flags.BoolVar(&f.ci, "ci", false, "add the CI run's repository, commit, ref and URL, as volatile")
	flags.StringVar(&f.rules, "rules", "", "the rules `FILE` (default: the nearest "+rulesFile+")")
	flags.BoolVar(&f.explain, "explain", false, "print to stderr which rule changed which field")
	f.set = flags
	return flags
}

// layer is the stamps from one place.
type layer struct {
	origin string
	postrender.Rules
}

// config is the rules file, the environment and the flags.
type config struct {
	// layers are in order of strength. The first is the rules file, if there is one.
	layers   []layer
	file     string
	ciOrigin string
	rules    postrender.Rules
	explain  bool
}

func (c *config) add(l layer) {
	c.layers = append(c.layers, l)
	c.rules = c.rules.Override(l.Rules)
}

// loadConfig reads the configuration for the working folder.
func (p *process) loadConfig(flags *stampFlags) (*config, error) {
	return p.loadConfigWith(flags, postrender.Loader{LookupEnv: p.env.Lookup}, "")
}

// loadConfigWith looks for the rules file up to root or, if that is empty, the Git repository's.
func (p *process) loadConfigWith(flags *stampFlags, loader postrender.Loader, root string) (*config, error) {
	c := &config{file: cmp.Or(flags.rules, p.env.Get("HELM_STAMP_RULES")), explain: flags.explain}
	var err error
	if c.file == "" {
		if c.file, err = findRules(root); err != nil {
			return nil, err
		}
	}
	if c.file != "" {
		if c.rules, err = loader.Load(c.file); err != nil {
			return nil, err
		}
		c.layers, c.ciOrigin = []layer{{c.file, c.rules}}, c.file
	}
	if err := p.addEnvironment(c); err != nil {
		return nil, err
	}
	for _, group := range []struct {
		flag  string
		kind  stampKind
		pairs []string
	}{{"--add-label", label, flags.labels}, {"--add-annotation", annotation, flags.annotations}, {"--add-volatile-annotation", volatile, flags.volatile}} {
		for _, pair := range group.pairs {
			if err := c.addPair(group.flag, group.kind, pair); err != nil {
				return nil, err
			}
		}
	}
	if flags.set.Changed("ci") {
		c.rules.CI, c.ciOrigin = flags.ci, "--ci"
	}
	return c, nil
}

type stampKind int

const (
	label stampKind = iota
	annotation
	volatile
	// werfAnnotation is volatile if it is one of those that werf sets for each run.
	werfAnnotation
)

func (p *process) addEnvironment(c *config) error {
	if value := p.env.Get("HELM_STAMP_CI"); value != "" {
		on, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("HELM_STAMP_CI is %q; it must be true or false", value)
		}
		c.rules.CI, c.ciOrigin = on, "HELM_STAMP_CI"
	}
	lines := slices.Sorted(slices.Values(p.env))
	for _, group := range []struct {
		prefix string
		kind   stampKind
	}{
		{"WERF_ADD_LABEL", label},
		{"WERF_ADD_ANNOTATION", werfAnnotation},
		{"HELM_STAMP_ADD_LABEL", label},
		{"HELM_STAMP_ADD_ANNOTATION", annotation},
		{"HELM_STAMP_ADD_VOLATILE_ANNOTATION", volatile},
	} {
		for _, line := range lines {
			// CI systems turn a variable off by making it empty.
			if name, pair, _ := strings.Cut(line, "="); strings.HasPrefix(name, group.prefix) && pair != "" {
				if err := c.addPair(name, group.kind, pair); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *config) addPair(origin string, kind stampKind, pair string) error {
	key, value, found := strings.Cut(pair, "=")
	if !found {
		return fmt.Errorf("%s: %q must be KEY=VALUE", origin, pair)
	}
	l, stamp := layer{origin: origin}, map[string]string{key: value}
	err := l.Annotations.Check(key, value)
	switch domain, _, _ := strings.Cut(key, "/"); {
	case kind == label:
		l.Labels, err = stamp, l.Labels.Check(key, value)
	case kind == volatile, kind == werfAnnotation && strings.HasSuffix("."+domain, ".werf.io"):
		l.VolatileAnnotations = stamp
	default:
		l.Annotations = stamp
	}
	if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	c.add(l)
	return nil
}

// newRenderer completes options with what the process and c know.
func (p *process) newRenderer(c *config, options postrender.Options) (*postrender.Renderer, error) {
	options.LookupEnv, options.Log, options.Explain = p.env.Lookup, p.Err, c.explain
	return postrender.New(c.rules, options)
}
