package objectdiff

import (
	"fmt"
	"path"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/fieldpath"
	"github.com/helm-stamp/helm-stamp/internal/match"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// Rules is diff.ignore or diff.mask, ready to run.
type Rules []rule

type rule struct {
	name    string
	matcher *match.Matcher
	paths   fieldpath.Set
}

// CompileRules checks the rules under key, which names them in errors.
func CompileRules(key string, written []postrender.DiffFields) (Rules, error) {
	rules := make(Rules, len(written))
	for i, fields := range written {
		name := fmt.Sprintf("%s[%d]", key, i)
		matcher, err := match.Compile(fields.Match)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		rules[i] = rule{name: name, matcher: matcher}
		for _, text := range fields.Paths {
			parsed, err := fieldpath.Parse(text)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			rules[i].paths = append(rules[i].paths, parsed)
		}
	}
	return rules, nil
}

// Paths returns the paths of the rules that select r.
func (c *Comparer) Paths(rules Rules, r *resource.Resource) (fieldpath.Set, error) {
	scope := match.Scope{Release: c.Release, Namespace: c.Namespace}
	if r.Release != "" {
		scope.Release = path.Base(r.Release)
	}
	var paths fieldpath.Set
	for _, rule := range rules {
		selected, err := rule.matcher.Matches(&r.Parsed, scope)
		if err != nil {
			return nil, r.Parsed.Errorf(nil, "%s: %v", rule.name, err)
		}
		if selected {
			paths = append(paths, rule.paths...)
		}
	}
	if IsSecret(r.Kind) {
		return inBothSpellings(paths), nil
	}
	return paths, nil
}

// inBothSpellings makes a path in a Secret's data hold for its stringData too,
// and the other way round, because the API server and the reports merge them.
func inBothSpellings(paths fieldpath.Set) fieldpath.Set {
	all := slices.Clone(paths)
	for _, p := range paths {
		if rest, found := p.CutKey("data"); found {
			all = append(all, slices.Concat(fieldpath.Path{}.Key("stringData"), rest))
		}
		if rest, found := p.CutKey("stringData"); found {
			all = append(all, slices.Concat(fieldpath.Path{}.Key("data"), rest))
		}
	}
	return all
}
