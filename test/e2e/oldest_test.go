package e2e

import (
	"testing"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// TestOldestHelms runs the main path on the oldest Helms that the docs claim.
func TestOldestHelms(t *testing.T) {
	cluster := testenv.Cluster(t)
	for _, helm := range testenv.OldestHelms(t) {
		t.Run(helm.String(), func(t *testing.T) { runScripts(t, "oldest", helm, cluster) })
	}
}
