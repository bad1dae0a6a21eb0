package argocd

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// LacksDependencies reports whether helm's stderr asks for "helm dependency build".
func LacksDependencies(stderr string) bool {
	return strings.Contains(stderr, "found in Chart.yaml, but missing in charts/")
}

// BuildDependencies fills charts/. It adds the chart's repositories to a copy
// of the sidecar's list, so that no team's affect another's.
func (a *App) BuildDependencies(ctx context.Context, h *helm.Helm) error {
	urls, err := a.dependencyURLs()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "helm-stamp-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	shared, err := h.Setting(ctx, "HELM_REPOSITORY_CONFIG")
	if err != nil {
		return err
	}
	known, _ := os.ReadFile(shared) // most sidecars have none
	config := filepath.Join(dir, "repositories.yaml")
	if len(known) > 0 {
		if err := os.WriteFile(config, known, 0o600); err != nil {
			return err
		}
	}
	private := args.Line{}.With("repository-config", config).With("repository-cache", dir)
	for i, url := range urls {
		if bytes.Contains(known, []byte(" "+url+"\n")) {
			continue
		}
		if _, err := h.Output(ctx, args.New("repo", "add", fmt.Sprint("dependency-", i), url).Plus(private), nil); err != nil {
			return err
		}
	}
	_, err = h.Output(ctx, args.New("dependency", "build", a.Dir).Plus(private), nil)
	return err
}

// dependencyURLs lists the chart repositories, and refuses a local dependency outside the repository.
func (a *App) dependencyURLs() ([]string, error) {
	var urls []string
	for _, name := range []string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"} {
		path := filepath.Join(a.Dir, name)
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		text, err := a.readFile(path)
		if err != nil {
			return nil, err
		}
		doc, err := yamledit.Parse(text)
		if err != nil {
			return nil, yamledit.InFile(name, err)
		}
		for _, dependency := range valuesOf(doc.Root, "dependencies") {
			for _, item := range yamledit.Items(dependency) {
				for _, repository := range valuesOf(item, "repository") {
					url := yamledit.Text(repository)
					if err := a.checkDependency(url); err != nil {
						return nil, fmt.Errorf("%s: dependency %w", name, err)
					}
					if strings.HasPrefix(url, "http") && strings.HasSuffix(name, ".yaml") {
						urls = append(urls, url)
					}
				}
			}
		}
	}
	return urls, nil
}

// valuesOf ignores the case of key, as Helm does.
func valuesOf(m *yamledit.Node, key string) (values []*yamledit.Node) {
	for _, e := range yamledit.Entries(m) {
		if strings.EqualFold(e.Name, key) {
			values = append(values, e.Value)
		}
	}
	return values
}

func (a *App) checkDependency(url string) error {
	path, local := strings.CutPrefix(url, "file://")
	if !local {
		scheme, _, found := strings.Cut(url, "://")
		if found && scheme != "http" && scheme != "https" && scheme != "oci" {
			return fmt.Errorf("%s would start a plugin; only http, https, oci and file are fetched", url)
		}
		return nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.Dir, path)
	}
	path, err := a.confine(path)
	if err != nil {
		return err
	}
	return a.checkLinks(path, map[string]bool{})
}
