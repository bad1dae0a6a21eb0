// Package cluster tests internal/cluster against the real API server and the real Helms.
package cluster

import (
	"os"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// connect returns a client of the test cluster, as the user of a context.
func connect(t *testing.T, context string) *cluster.Client {
	t.Helper()
	flags := map[string][]string{"kubeconfig": {testenv.Cluster(t).Kubeconfig}, "kube-context": {context}}
	return cluster.Connect(cluster.Settings{Flags: flags, Getenv: func(string) string { return "" }})
}

func TestReaderCanDiscover(t *testing.T) {
	client := connect(t, testenv.Cluster(t).ReaderContext)
	for kind, want := range map[string]bool{"Deployment": true, "Scale": false, "Deploy": false} {
		got, err := client.Serves(t.Context(), "apps/v1", kind)
		if err != nil || got != want {
			t.Errorf("Serves(%s) = %v, %v; want %v", kind, got, err, want)
		}
	}
}
