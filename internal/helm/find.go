// Package helm finds and runs the user's own helm, and reads releases through it.
package helm

import (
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
	// name is what helm is told that it is called, if not its path.
	name string
	// leading and trailing are what a script puts around helm's arguments.
	leading, trailing []string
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

// WithEnv returns a copy of h that runs with one more variable.
func (h *Helm) WithEnv(name, value string) *Helm {
	changed := *h
	changed.Env = h.Env.With(name, value)
	return &changed
}

// search yields each helm that goes by one of names. It opens no more files than the caller takes.
func search(env Env, self string, names ...string) iter.Seq[*Helm] {
	return func(yield func(*Helm) bool) {
		for _, name := range names {
			for _, path := range candidates(env, name) {
				h := inspect(path, env, self)
				if h != nil && !yield(h) {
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
	if err != nil || SameFile(path, self) {
		return nil
	}
	var mainPackage string
	if info, err := buildinfo.ReadFile(path); err == nil {
		mainPackage = info.Path
	}
	if version, isHelm := strings.CutPrefix(mainPackage, "helm.sh/helm/v"); isHelm {
		return &Helm{Path: path, Self: self, Env: env, major: leadingNumber(version)}
	}
	leadsBackHere := slices.Contains(filepath.SplitList(env.Get(viaVariable)), path)
	if leadsBackHere || strings.HasPrefix(mainPackage, ownModule+"/") {
		return nil
	}
	return &Helm{Path: path, Self: self, Env: env, isScript: true}
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func leadingNumber(s string) int {
	afterDigits := strings.TrimLeft(s, "0123456789")
	n, _ := strconv.Atoi(strings.TrimSuffix(s, afterDigits))
	return n
}
