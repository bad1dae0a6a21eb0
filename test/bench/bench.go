package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// bench is what the suites share.
type bench struct {
	options
	ctx    context.Context
	report *report
	// dir is scratch space, and the working folder of commands that name no other.
	dir string
	// env has no helm on its PATH.
	env []string
	// stamp and measure are the paths of those programs.
	stamp, measure string
	// noCluster is the server of commands that need none. Without one, Helm would try a default address.
	noCluster *httptest.Server

	// These are set up on first use, and kept for later suites.
	loadHelms   func() ([]helm, error)
	loadStreams func() ([]stream, error)
	loadCharts  func() ([]chart, error)
}

func newBench(ctx context.Context, opts options, r *report) (*bench, error) {
	dir, err := testenv.TempDir()
	if err != nil {
		return nil, err
	}
	env, err := testenv.Isolate(dir)
	if err != nil {
		return nil, err
	}
	stamp, err := installStamp()
	if err != nil {
		return nil, err
	}
	measure, err := buildMeasure(ctx, dir)
	if err != nil {
		return nil, err
	}

	b := &bench{options: opts, ctx: ctx, report: r, dir: dir, env: env, stamp: stamp, measure: measure}
	b.loadHelms = sync.OnceValues(b.setUpHelms)
	b.loadStreams = sync.OnceValues(b.setUpStreams)
	b.loadCharts = sync.OnceValues(b.setUpCharts)
	b.noCluster = httptest.NewServer(http.NotFoundHandler())
	return b, b.writeNoClusterConfig(dir)
}

// installStamp builds helm-stamp and writes the file anew, as an install does.
// On Linux the file that the linker leaves takes up to a millisecond longer to start.
func installStamp() (string, error) {
	path, err := testenv.BuildBinary()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if err := os.Remove(path); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, program, 0o755)
}

func buildMeasure(ctx context.Context, dir string) (string, error) {
	root, err := testenv.Root()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "measure")
	build := exec.CommandContext(ctx, "go", "-C", filepath.Join(root, "test"), "build", "-o", path, "./bench/measure")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building measure: %w\n%s", err, out)
	}
	return path, nil
}

const noClusterConfigFormat = `apiVersion: v1
kind: Config
current-context: none
clusters: [{name: none, cluster: {server: %q}}]
contexts: [{name: none, context: {cluster: none}}]
`

// writeNoClusterConfig writes the file that KUBECONFIG names in an environment kept under dir.
func (b *bench) writeNoClusterConfig(dir string) error {
	config := fmt.Appendf(nil, noClusterConfigFormat, b.noCluster.URL)
	return os.WriteFile(filepath.Join(dir, "kubeconfig"), config, 0o600)
}

// fail reports a failure, unless an interrupt caused it.
func (b *bench) fail(title string, err error) {
	if b.ctx.Err() == nil {
		b.report.failure(title, err)
	}
}

// files maps a path within a folder to its text.
type files map[string]string

// folder writes the files into a new folder and returns its path.
func (b *bench) folder(content files) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return "", err
	}
	return dir, content.write(dir)
}

// file writes one file into a new folder and returns the file's path.
func (b *bench) file(name, text string) (string, error) {
	dir, err := b.folder(files{name: text})
	return filepath.Join(dir, name), err
}

func (f files) write(dir string) error {
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		// Some are scripts.
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			return err
		}
	}
	return nil
}
