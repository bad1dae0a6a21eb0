// Package sdk uses the renderer as a program built on the Helm SDK would.
package sdk

import (
	"testing"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	helmpostrender "helm.sh/helm/v3/pkg/postrender"

	"github.com/helm-stamp/helm-stamp/postrender"
)

var _ helmpostrender.PostRenderer = (*postrender.Renderer)(nil)

func TestHelmSDK(t *testing.T) {
	renderer, err := postrender.New(postrender.Rules{Labels: postrender.Labels{"team": "payments"}}, postrender.Options{})
	if err != nil {
		t.Fatal(err)
	}
	install := action.NewInstall(&action.Configuration{Log: t.Logf})
	install.ReleaseName, install.DryRun, install.ClientOnly, install.PostRenderer = "shop", true, true, renderer
	release, err := install.Run(&chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: "v2", Name: "c", Version: "1.0.0"},
		Templates: []*chart.File{{Name: "templates/t.yaml", Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n")}},
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	const want = "---\n# Source: c/templates/t.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: shop\n  labels:\n    team: payments\n"
	if release.Manifest != want {
		t.Errorf("got:\n%s", release.Manifest)
	}
}
