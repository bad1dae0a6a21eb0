// Package argocd turns what Argo CD tells a config management plugin into helm
// arguments and rules. One sidecar serves many teams, so all of it is untrusted.
package argocd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// App is one application to render.
type App struct {
	Repository
	// Args is its "helm template" command, which reads Values from stdin.
	Args   args.Line
	Values string
	// Stamps are the labels and annotations from its parameters.
	Stamps postrender.Rules
}

type parameter struct {
	Name   string
	String string
	Array  []string
	Map    map[string]string
}

// parameterTypes gives the form that each parameter must have.
var parameterTypes = map[string]string{
	"releaseName": "string", "values": "string", "valueFiles": "array", "set": "map", "labels": "map", "annotations": "map",
}

// Load reads the application whose chart is in dir.
func Load(env helm.Env, dir string) (*App, error) {
	version := regexp.MustCompile(`^v?(\d+\.\d+(\.\d+)?)`).FindStringSubmatch(strings.TrimSpace(env.Get("KUBE_VERSION")))
	if version == nil {
		return nil, fmt.Errorf("KUBE_VERSION is %q; Argo CD sets it to the version of the destination cluster, such as 1.29", env.Get("KUBE_VERSION"))
	}
	parameters, err := readParameters(env.Get("ARGOCD_APP_PARAMETERS"))
	if err != nil {
		return nil, err
	}
	repository, err := openRepository(dir, env.Get("ARGOCD_APP_SOURCE_PATH"))
	if err != nil {
		return nil, err
	}
	// An application outside Argo CD's own namespace is NAMESPACE_NAME.
	name := env.Get("ARGOCD_APP_NAME")
	name = cmp.Or(parameters["releaseName"].String, name[strings.IndexByte(name, '_')+1:])
	if name == "" {
		return nil, errors.New("ARGOCD_APP_NAME is not set, and no releaseName parameter is given")
	}
	app := &App{
		Repository: repository,
		Values:     parameters["values"].String,
		Stamps:     postrender.Rules{Labels: parameters["labels"].Map, Annotations: parameters["annotations"].Map},
	}
	// The sidecar's own namespace must not stand in for a missing one.
	line := args.New("template", name, repository.Dir).With("namespace", cmp.Or(env.Get("ARGOCD_APP_NAMESPACE"), "default")).
		With("kube-version", version[1]).With("include-crds", "true")
	if versions := env.Get("KUBE_API_VERSIONS"); versions != "" {
		line = line.With("api-versions", versions)
	}
	for _, file := range parameters["valueFiles"].Array {
		path, err := repository.valueFile(file)
		if err != nil {
			return nil, fmt.Errorf("valueFiles: %w", err)
		}
		line = line.WithValues(path)
	}
	if app.Values != "" {
		line = line.WithValues("-")
	}
	set := parameters["set"].Map
	for _, key := range slices.Sorted(maps.Keys(set)) {
		line = line.With("set", key+"="+escapeCommas(set[key]))
	}
	app.Args = line
	return app, nil
}

func readParameters(text string) (map[string]parameter, error) {
	var list []parameter
	if err := json.Unmarshal([]byte(cmp.Or(text, "null")), &list); err != nil {
		return nil, fmt.Errorf("ARGOCD_APP_PARAMETERS: %w", err)
	}
	parameters := map[string]parameter{}
	for _, p := range list {
		want, known := parameterTypes[p.Name]
		_, repeated := parameters[p.Name]
		switch {
		case !known:
			return nil, fmt.Errorf("unknown parameter %q; it must be one of %s", p.Name, strings.Join(slices.Sorted(maps.Keys(parameterTypes)), ", "))
		case repeated:
			return nil, fmt.Errorf("parameter %q is given twice", p.Name)
		case p.String != "" && want != "string", len(p.Array) > 0 && want != "array", len(p.Map) > 0 && want != "map":
			return nil, fmt.Errorf("parameter %q must be given as %s", p.Name, want)
		}
		parameters[p.Name] = p
	}
	return parameters, nil
}

// escapeCommas keeps a value from setting further keys. {a,b} is still Helm's list.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.IndexByte(value, '}') == len(value)-1 {
		return value
	}
	var out strings.Builder
	escaped := false
	for i, r := range value {
		if !escaped && (r == ',' || r == '{' && i == 0) {
			out.WriteByte('\\')
		}
		escaped = r == '\\' && !escaped
		out.WriteRune(r)
	}
	return out.String()
}

// Loader reads rules that see only the application's variables and the repository's files.
func (a *App) Loader(env helm.Env) postrender.Loader {
	return postrender.Loader{
		NoVolatile: true, // Argo CD would count them as drift
		ReadFile:   a.readFile,
		LookupEnv: func(name string) (string, bool) {
			if strings.HasPrefix(name, "ARGOCD_APP_") || strings.HasPrefix(name, "ARGOCD_ENV_") {
				return env.Lookup(name)
			}
			return "", false
		},
	}
}

func (r Repository) valueFile(name string) (string, error) {
	if strings.Contains(name, "://") {
		return "", fmt.Errorf("%s is a URL; only files in the repository are read", name)
	}
	if strings.HasPrefix(name, "/") {
		return r.confine(filepath.Join(r.Root, name))
	}
	return r.confine(filepath.Join(r.Dir, name))
}
