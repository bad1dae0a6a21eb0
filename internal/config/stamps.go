package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/postrender"
)

type stampKind int

const (
	label stampKind = iota
	annotation
	volatile
	// werfAnnotation is volatile if it is one of those that werf sets for each run.
	werfAnnotation
)

// stampVariables are in order of strength.
var stampVariables = []struct {
	prefix string
	kind   stampKind
}{
	{prefix: "WERF_ADD_LABEL", kind: label},
	{prefix: "WERF_ADD_ANNOTATION", kind: werfAnnotation},
	{prefix: "HELM_STAMP_ADD_LABEL", kind: label},
	{prefix: "HELM_STAMP_ADD_ANNOTATION", kind: annotation},
	{prefix: "HELM_STAMP_ADD_VOLATILE_ANNOTATION", kind: volatile},
}

func (c *Config) addEnvironment(env helm.Env) error {
	if value := env.Get("HELM_STAMP_CI"); value != "" {
		on, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("HELM_STAMP_CI is %q; it must be true or false", value)
		}
		c.Rules.CI = on
		c.CIOrigin = "HELM_STAMP_CI"
	}
	lines := slices.Sorted(slices.Values(env))
	for _, variable := range stampVariables {
		for _, line := range lines {
			name, pair, _ := strings.Cut(line, "=")
			if !strings.HasPrefix(name, variable.prefix) || pair == "" { // CI systems turn a variable off by making it empty
				continue
			}
			if err := c.addPairs(name, variable.kind, pair); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Config) addFlags(flags Flags) error {
	if flags.CI != nil {
		c.Rules.CI = *flags.CI
		c.CIOrigin = "--ci"
	}
	if err := c.addPairs("--add-label", label, flags.Labels...); err != nil {
		return err
	}
	if err := c.addPairs("--add-annotation", annotation, flags.Annotations...); err != nil {
		return err
	}
	return c.addPairs("--add-volatile-annotation", volatile, flags.Volatile...)
}

// addPairs adds one layer with each KEY=VALUE.
func (c *Config) addPairs(origin string, kind stampKind, pairs ...string) error {
	if len(pairs) == 0 {
		return nil
	}
	stamps := postrender.Rules{Labels: postrender.Labels{}, Annotations: postrender.Annotations{}, VolatileAnnotations: postrender.Annotations{}}
	for _, pair := range pairs {
		if err := addPair(stamps, kind, pair); err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
	}
	c.Add(Layer{Origin: origin, Rules: stamps})
	return nil
}

func addPair(stamps postrender.Rules, kind stampKind, pair string) error {
	key, value, found := strings.Cut(pair, "=")
	switch {
	case !found:
		return fmt.Errorf("%q must be KEY=VALUE", pair)
	case kind == label:
		stamps.Labels[key] = value
		return stamps.Labels.Check(key, value)
	case kind == volatile, kind == werfAnnotation && isWerfKey(key):
		stamps.VolatileAnnotations[key] = value
	default:
		stamps.Annotations[key] = value
	}
	return stamps.Annotations.Check(key, value)
}

func isWerfKey(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	return domain == "werf.io" || strings.HasSuffix(domain, ".werf.io")
}
