package argocd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// lacksDependencies reports whether helm's stderr asks for "helm dependency build".
func lacksDependencies(stderr string) bool {
	return strings.Contains(stderr, "found in Chart.yaml, but missing in charts/")
}

// buildDependencies fills charts/. It adds the chart's repositories to a copy
// of the sidecar's list, so that no team's affect another's.
func (r repository) buildDependencies(ctx context.Context, h *helm.Helm) error {
	urls, err := r.dependencyURLs()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "helm-stamp-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	list := filepath.Join(dir, "repositories.yaml")
	isListed, err := copyRepositoryList(ctx, h, list)
	if err != nil {
		return err
	}
	private := args.Line{}.With("repository-config", list).With("repository-cache", dir)
	for i, url := range urls {
		if isListed[withoutSlash(url)] {
			continue // added again, it would lack the sidecar's credentials
		}
		isListed[withoutSlash(url)] = true
		add := args.New("repo", "add", fmt.Sprint("dependency-", i), url)
		if _, err := h.Output(ctx, add.Plus(private), nil); err != nil {
			return err
		}
	}
	_, err = h.Output(ctx, args.New("dependency", "build", r.dir).Plus(private), nil)
	return err
}

// withoutSlash makes equal the URLs that Helm takes for one repository.
func withoutSlash(url string) string { return strings.TrimRight(url, "/") }

// copyRepositoryList copies the sidecar's list of chart repositories, if it has one, and returns their URLs.
func copyRepositoryList(ctx context.Context, h *helm.Helm, to string) (map[string]bool, error) {
	from, err := h.Setting(ctx, "HELM_REPOSITORY_CONFIG")
	if err != nil {
		return nil, err
	}
	urls := map[string]bool{}
	text, err := manifest.ReadFile(from)
	if errors.Is(err, fs.ErrNotExist) {
		return urls, nil
	}
	if err != nil {
		return nil, err
	}
	root, err := parseYAML(from, text)
	if err != nil || root == nil {
		return urls, err
	}
	for _, url := range fieldOfItems(root, "repositories", "url") {
		urls[withoutSlash(url)] = true
	}
	return urls, os.WriteFile(to, text, 0o600)
}

// dependencyURLs lists the chart repositories, and refuses a local dependency outside the repository.
func (r repository) dependencyURLs() ([]string, error) {
	var urls []string
	for _, name := range []string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"} {
		text, err := r.readFile(filepath.Join(r.dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		root, err := parseYAML(name, text)
		if err != nil {
			return nil, err
		}
		for _, url := range fieldOfItems(root, "dependencies", "repository") {
			if err := r.checkDependency(url); err != nil {
				return nil, fmt.Errorf("%s: dependency %w", name, err)
			}
			if strings.HasPrefix(url, "http") && strings.HasSuffix(name, ".yaml") {
				urls = append(urls, url)
			}
		}
	}
	return urls, nil
}

func parseYAML(name string, text []byte) (*yamledit.Node, error) {
	text, err := manifest.Decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	doc, err := yamledit.Parse(text)
	if err != nil {
		return nil, yamledit.InFile(name, err)
	}
	return doc.Root, nil
}

// fieldOfItems returns one field of each item of a list in root.
func fieldOfItems(root *yamledit.Node, listKey, field string) []string {
	var texts []string
	for _, list := range valuesOf(root, listKey) {
		for _, item := range yamledit.Items(list) {
			for _, value := range valuesOf(item, field) {
				texts = append(texts, yamledit.Text(value))
			}
		}
	}
	return texts
}

// valuesOf ignores the case of key, as Helm does.
func valuesOf(m *yamledit.Node, key string) []*yamledit.Node {
	var values []*yamledit.Node
	for _, entry := range yamledit.Entries(m) {
		if strings.EqualFold(entry.Name, key) {
			values = append(values, entry.Value)
		}
	}
	return values
}

func (r repository) checkDependency(url string) error {
	scheme, path, hasScheme := strings.Cut(url, "://")
	switch {
	case !hasScheme, scheme == "http", scheme == "https", scheme == "oci":
		return nil
	case scheme != "file":
		return fmt.Errorf("%s would start a plugin; only http, https, oci and file are fetched", url)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.dir, path)
	}
	path, err := r.confine(path)
	if err != nil {
		return err
	}
	return r.checkLinks(path, map[string]bool{})
}
