// Package argocd renders an application as an Argo CD config management plugin.
// One sidecar serves many teams, so all that an application brings is untrusted.
package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// app is one application to render.
type app struct {
	repository
	parameters
	// template is its "helm template" command, which reads the values parameter from stdin.
	template args.Line
}

// load reads the application whose chart is in dir.
func load(env helm.Env, dir string) (*app, error) {
	version, err := kubeVersion(env.Get("KUBE_VERSION"))
	if err != nil {
		return nil, err
	}
	params, err := readParameters(env)
	if err != nil {
		return nil, err
	}
	repo, err := openRepository(dir, env.Get("ARGOCD_APP_SOURCE_PATH"))
	if err != nil {
		return nil, err
	}
	release := cmp.Or(params.releaseName, withoutNamespace(env.Get("ARGOCD_APP_NAME")))
	if release == "" {
		return nil, errors.New("ARGOCD_APP_NAME is not set, and no releaseName parameter is given")
	}
	valueFiles, err := repo.findValueFiles(params.valueFiles)
	if err != nil {
		return nil, fmt.Errorf("valueFiles: %w", err)
	}

	// The sidecar's own namespace must not stand in for a missing one.
	namespace := cmp.Or(env.Get("ARGOCD_APP_NAMESPACE"), "default")
	line := args.New("template", release, repo.dir).
		With("namespace", namespace).
		With("kube-version", version).
		With("include-crds", "true")
	if versions := env.Get("KUBE_API_VERSIONS"); versions != "" {
		line = line.With("api-versions", versions)
	}
	if params.skipSchemaValidation {
		line = line.With("skip-schema-validation", "true")
	}
	for _, path := range valueFiles {
		line = line.WithValues(path)
	}
	if params.values != "" {
		line = line.WithValues("-")
	}
	for _, key := range slices.Sorted(maps.Keys(params.set)) {
		line = line.With("set", key+"="+escapeCommas(params.set[key]))
	}
	return &app{repository: repo, parameters: params, template: line}, nil
}

// kubeVersion drops what vendors add to a version, as in v1.30.2-eks-1a2b3c.
func kubeVersion(reported string) (string, error) {
	match := regexp.MustCompile(`^v?(\d+\.\d+(\.\d+)?)`).FindStringSubmatch(strings.TrimSpace(reported))
	if match == nil {
		return "", fmt.Errorf("KUBE_VERSION is %q; Argo CD sets it to the version of the destination cluster, such as 1.29", reported)
	}
	return match[1], nil
}

// withoutNamespace is for an application outside Argo CD's own namespace, which is called NAMESPACE_NAME.
func withoutNamespace(application string) string {
	if _, name, found := strings.Cut(application, "_"); found {
		return name
	}
	return application
}

// escapeCommas keeps a value from setting further keys. {a,b} is still Helm's list.
func escapeCommas(value string) string {
	isList := strings.HasPrefix(value, "{") && strings.IndexByte(value, '}') == len(value)-1
	if isList {
		return value
	}
	var out strings.Builder
	escaped := false
	for i, c := range value {
		opensList := i == 0 && c == '{'
		if !escaped && (c == ',' || opensList) {
			out.WriteByte('\\')
		}
		escaped = c == '\\' && !escaped
		out.WriteRune(c)
	}
	return out.String()
}
