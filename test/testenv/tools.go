package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// HelmDiffVariable names the folder of an installed helm-diff plugin.
const HelmDiffVariable = "HELM_STAMP_TEST_HELM_DIFF"

// Helm is a helm binary, alone in its folder.
type Helm struct {
	Major int
	Path  string
	// Oldest marks the oldest release of its major version that the docs claim.
	Oldest bool
}

// String returns "helm3", "helm4-oldest" or the like, which suits a subtest's name.
func (h Helm) String() string {
	if h.Oldest {
		return fmt.Sprintf("helm%d-oldest", h.Major)
	}
	return fmt.Sprintf("helm%d", h.Major)
}

// FindHelms returns the pinned Helm 3 and Helm 4, in that order.
func FindHelms() ([]Helm, error) { return findHelms([]Helm{{Major: 3}, {Major: 4}}) }

func findHelms(helms []Helm) ([]Helm, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	for i, helm := range helms {
		helms[i].Path, err = exec.LookPath(filepath.Join(root, ".tools", helm.String(), "helm"))
		if err != nil {
			return nil, fmt.Errorf("%s is %w", helm, ErrMissing)
		}
	}
	return helms, nil
}

// Helms is FindHelms for a test.
func Helms(t T) []Helm {
	t.Helper()
	helms, err := FindHelms()
	check(t, err)
	return helms
}

// OldestHelms returns the oldest Helm 3 and Helm 4 that the docs claim.
func OldestHelms(t T) []Helm {
	t.Helper()
	helms, err := findHelms([]Helm{{Major: 3, Oldest: true}, {Major: 4, Oldest: true}})
	check(t, err)
	return helms
}

// FindTool returns the path of a program in .tools/bin, or else on PATH.
func FindTool(name string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	for _, candidate := range []string{filepath.Join(root, ".tools", "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is %w", name, ErrMissing)
}

// Tool is FindTool for a test.
func Tool(t T, name string) string {
	t.Helper()
	path, err := FindTool(name)
	check(t, err)
	return path
}

// FindHelmDiff returns the folder that HelmDiffVariable names, or "" if it is unset.
func FindHelmDiff() (string, error) {
	dir := os.Getenv(HelmDiffVariable)
	if dir == "" {
		return "", nil
	}
	if _, err := os.Stat(filepath.Join(dir, "plugin.yaml")); err != nil {
		return "", fmt.Errorf("%s names no plugin folder: %w", HelmDiffVariable, err)
	}
	return filepath.Abs(dir)
}

// HelmDiff is FindHelmDiff for a test. Without the plugin it skips even under
// CI, because not every CI machine can download it.
func HelmDiff(t T) string {
	t.Helper()
	dir, err := FindHelmDiff()
	check(t, err)
	if dir == "" {
		t.Skipf("set %s to the folder of an installed helm-diff to run this test", HelmDiffVariable)
	}
	return dir
}
