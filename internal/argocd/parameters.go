package argocd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
)

// parameters are an application's settings for the plugin.
type parameters struct {
	releaseName, values      string
	valueFiles               []string
	set, labels, annotations map[string]string
	skipSchemaValidation     bool
}

// parameter is an item of ARGOCD_APP_PARAMETERS.
type parameter struct {
	Name   string
	String string
	Array  []string
	Map    map[string]string
}

// parameterForms gives the form that each parameter must have.
var parameterForms = map[string]string{
	"annotations":          "map",
	"labels":               "map",
	"releaseName":          "string",
	"set":                  "map",
	"skipSchemaValidation": "string",
	"valueFiles":           "array",
	"values":               "string",
}

func readParameters(env helm.Env) (parameters, error) {
	byName, err := decodeParameters(env.Get("ARGOCD_APP_PARAMETERS"))
	if err != nil {
		return parameters{}, err
	}
	p := parameters{
		releaseName: byName["releaseName"].String,
		values:      byName["values"].String,
		valueFiles:  byName["valueFiles"].Array,
		set:         byName["set"].Map,
		labels:      byName["labels"].Map,
		annotations: byName["annotations"].Map,
	}
	p.skipSchemaValidation, err = strconv.ParseBool(cmp.Or(byName["skipSchemaValidation"].String, "false"))
	if err != nil {
		return p, errors.New(`parameter "skipSchemaValidation" must be "true" or "false"`)
	}
	for i, file := range p.valueFiles {
		p.valueFiles[i], err = substitute(file, env)
		if err != nil {
			return p, fmt.Errorf("valueFiles: %w", err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.set)) {
		p.set[key], err = substitute(p.set[key], env)
		if err != nil {
			return p, fmt.Errorf("set: %s: %w", key, err)
		}
	}
	return p, nil
}

func decodeParameters(text string) (map[string]parameter, error) {
	var list []parameter
	if err := json.Unmarshal([]byte(cmp.Or(text, "null")), &list); err != nil {
		return nil, fmt.Errorf("ARGOCD_APP_PARAMETERS: %w", err)
	}
	byName := map[string]parameter{}
	for _, p := range list {
		form, known := parameterForms[p.Name]
		_, repeated := byName[p.Name]
		switch {
		case !known:
			names := slices.Sorted(maps.Keys(parameterForms))
			return nil, fmt.Errorf("unknown parameter %q; it must be one of %s", p.Name, strings.Join(names, ", "))
		case repeated:
			return nil, fmt.Errorf("parameter %q is given twice", p.Name)
		case !p.hasOnly(form):
			return nil, fmt.Errorf("parameter %q must be given as %s", p.Name, form)
		}
		byName[p.Name] = p
	}
	return byName, nil
}

func (p parameter) hasOnly(form string) bool {
	return (p.String == "" || form == "string") &&
		(len(p.Array) == 0 || form == "array") &&
		(len(p.Map) == 0 || form == "map")
}

// isBuildVariable tells the variables that Argo CD sets for one application from the sidecar's own.
func isBuildVariable(name string) bool {
	return strings.HasPrefix(name, "ARGOCD_APP_") || strings.HasPrefix(name, "ARGOCD_ENV_") ||
		name == "KUBE_VERSION" || name == "KUBE_API_VERSIONS"
}

// substitute fills in $NAME and ${NAME} for build variables, and makes $$ one
// dollar. Any other dollar stays, since it may be part of a password.
func substitute(text string, env helm.Env) (string, error) {
	if !strings.Contains(text, "$") {
		return text, nil
	}
	var err error
	text = regexp.MustCompile(`\$(\$|\w+|\{\w+\})`).ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		name := strings.Trim(reference, "${}")
		if !isBuildVariable(name) {
			return reference
		}
		value, isSet := env.Lookup(name)
		if !isSet {
			err = fmt.Errorf("%s is not set", name)
		}
		return value
	})
	return text, err
}
