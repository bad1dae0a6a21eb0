// Package helm runs the user's own helm, and stamps what it renders.
package helm

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	ownModule = "github.com/helm-stamp/helm-stamp"
	// viaVariable lists the scripts named helm that led to this process. To run
	// one of them again would lead here again.
	viaVariable = "HELM_STAMP_VIA"
)

// Helm is a helm program and the environment that it runs in.
type Helm struct {
	Path string
	// Self is the path of this program.
	Self string
	Env  Env

	major    int  // 0 until known
	isScript bool // or anything else that may start the real helm
}

// Find returns HELM_STAMP_HELM, else HELM_BIN, else the first helm on PATH
// that is not this program.
func Find(env Env, self string) (*Helm, error) {
	if name := env.Get("HELM_STAMP_HELM"); name != "" {
		for h := range search(env, self, name) {
			return h, nil
		}
		return nil, fmt.Errorf("HELM_STAMP_HELM is %q, which is missing, not executable or helm-stamp itself; set it to the real helm", name)
	}
	for h := range search(env, self, env.Get("HELM_BIN"), "helm") {
		return h, nil
	}
	return nil, errors.New("found no helm on PATH; install Helm, or set HELM_STAMP_HELM to its path")
}

// Others returns each Helm on PATH that has one of the usual names.
func (h *Helm) Others() []*Helm {
	return slices.Collect(search(h.Env, h.Self, "helm", "helm3", "helm-3", "helm-v3", "helm_v3"))
}

// search yields each helm that goes by one of names. It opens no more files than the caller takes.
func search(env Env, self string, names ...string) iter.Seq[*Helm] {
	return func(yield func(*Helm) bool) {
		for _, name := range names {
			for _, path := range candidates(env, name) {
				if h := inspect(path, env, self); h != nil && !yield(h) {
					return
				}
			}
		}
	}
}

// candidates lists where a shell would look for name, but for relative folders on PATH.
func candidates(env Env, name string) []string {
	if name == "" {
		return nil
	}
	if filepath.Base(name) != name {
		path, _ := filepath.Abs(name)
		return []string{path}
	}
	var paths []string
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		if filepath.IsAbs(dir) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// inspect returns nil if path cannot be run, or is any copy of this program.
// Reading the binary's build information saves running "helm version".
func inspect(path string, env Env, self string) *Helm {
	path, err := exec.LookPath(path)
	if err != nil || isSelf(path, self) {
		return nil
	}
	h := &Helm{Path: path, Self: self, Env: env}
	var module string
	if info, err := buildinfo.ReadFile(path); err == nil {
		module = info.Path
	}
	if version, ok := strings.CutPrefix(module, "helm.sh/helm/v"); ok {
		h.major = leadingNumber(version)
		return h
	}
	via := filepath.SplitList(env.Get(viaVariable))
	if strings.HasPrefix(module, ownModule+"/") || slices.Contains(via, path) {
		return nil
	}
	h.isScript = true
	return h
}

func isSelf(path, self string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(self)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func leadingNumber(s string) int {
	n, _ := strconv.Atoi(s[:len(s)-len(strings.TrimLeft(s, "0123456789"))])
	return n
}

// Version returns what "helm version --short" prints.
func (h *Helm) Version(ctx context.Context) (string, error) {
	out, err := h.Output(ctx, NewArgs("version").With("short", "true"), nil)
	return strings.TrimSpace(string(out)), err
}

// Major returns 3 or 4.
func (h *Helm) Major(ctx context.Context) (int, error) {
	if h.major == 0 {
		version, err := h.Version(ctx)
		if err != nil {
			return 0, err
		}
		if h.major = leadingNumber(strings.TrimPrefix(version, "v")); h.major < 3 {
			return 0, fmt.Errorf("%s reports version %q; helm-stamp needs Helm 3 or 4", h.Path, version)
		}
	}
	return h.major, nil
}

// Setting returns one of Helm's settings, as "helm env" gives it.
func (h *Helm) Setting(ctx context.Context, name string, args Args) (string, error) {
	if value := h.Env.Get(name); value != "" {
		return value, nil
	}
	out, err := h.Output(ctx, NewArgs("env", name).Plus(args.Only(GlobalFlags...)), nil)
	return strings.TrimSpace(string(out)), err
}

// StatedNamespace returns the namespace of a command, if it is known without running helm.
func StatedNamespace(args Args, env Env) string {
	if namespace := args.Value("namespace"); namespace != "" {
		return namespace
	}
	return env.Get("HELM_NAMESPACE")
}

// Namespace returns the namespace of a command, which may come from the kubeconfig.
func (h *Helm) Namespace(ctx context.Context, args Args) (string, error) {
	if namespace := StatedNamespace(args, h.Env); namespace != "" {
		return namespace, nil
	}
	return h.Setting(ctx, "HELM_NAMESPACE", args)
}
