// Package helmdiff hands a diff to the installed helm-diff plugin, and answers
// the calls of helm that it makes, so that it compares what a stamped deploy would.
package helmdiff

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/helm/plugin"
	"github.com/helm-stamp/helm-stamp/internal/relayout"
)

const handoverVariable = "HELM_STAMP_HANDOVER"

// Handover is what this program tells itself through helm-diff, whose calls of helm come back here.
type Handover struct {
	// Words is the diff's own command line.
	Words []string
	// Options say which annotations count, and what is ignored or masked.
	Options relayout.Options
	// Live is true if helm-diff reads the live objects. They do not pass through here.
	Live bool

	// Key makes the tokens that stand for masked values.
	Key []byte
	// Notes is a file in which the render leaves its [Notes].
	Notes string
}

// Notes are what the render of an upgrade found, and helm-diff cannot know.
type Notes struct {
	// Findings are lines for the top of the report.
	Findings []string
	// MustDeploy is true if there is something to deploy whatever helm-diff shows.
	MustDeploy bool
	// Volatile are the keys of the release's volatile annotations.
	Volatile []string
	// Checksums are the pods' digests, against which a weak Secret could be guessed.
	Checksums []string
}

// Current returns the handover that this process is part of, or nil.
func Current(env helm.Env) (*Handover, error) {
	text := env.Get(handoverVariable)
	if text == "" {
		return nil, nil
	}
	h := new(Handover)
	return h, json.Unmarshal([]byte(text), h)
}

// Call is one run of helm-diff.
type Call struct {
	Helm *helm.Helm
	// Reason is the option that only helm-diff can answer.
	Reason string
	// Line has only the flags that helm-diff knows.
	Line    args.Line
	Color   bool
	Streams helm.Streams
}

// Result is what helm-diff found.
type Result struct {
	Notes
	Report  []byte
	Changed bool
}

// Run runs helm-diff.
func (h Handover) Run(ctx context.Context, call Call) (Result, error) {
	if err := requirePlugin(ctx, call.Helm, call.Reason); err != nil {
		return Result{}, err
	}
	if h.Live && len(h.Options.Ignore)+len(h.Options.Mask) > 0 {
		return Result{}, fmt.Errorf("with %s helm-diff reads the live objects itself, so diff.ignore and diff.mask could not hold; use the built-in diff", call.Reason)
	}
	h.Key = []byte(rand.Text())
	notes, err := os.CreateTemp("", "helm-stamp-")
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = os.Remove(notes.Name()) }()
	defer func() { _ = notes.Close() }()
	h.Notes = notes.Name()

	host, err := h.host(ctx, call)
	if err != nil {
		return Result{}, err
	}
	line := call.Line
	if line.Has("namespace") { // helm-diff does not take -nshop
		line = line.Without("namespace").With("namespace", line.Value("namespace"))
	}
	var report bytes.Buffer
	err = host.Run(ctx, line, helm.Streams{In: call.Streams.In, Out: &report, Err: call.Streams.Err})
	exit, _ := errors.AsType[helm.ExitError](err)
	result := Result{Changed: exit.Code == 2 && line.IsOn("detailed-exitcode")}
	if err != nil && !result.Changed {
		return Result{}, err
	}
	_ = json.NewDecoder(notes).Decode(&result.Notes) // only an upgrade leaves any
	result.Changed = result.Changed || result.MustDeploy
	result.Report = result.tidy(report.Bytes())
	return result, nil
}

func requirePlugin(ctx context.Context, h *helm.Helm, reason string) error {
	dirs, err := plugin.Dirs(ctx, h)
	if err != nil {
		return err
	}
	installed := plugin.Find(dirs, "diff")
	switch {
	case installed == nil:
		return fmt.Errorf("%s needs the helm-diff plugin, which is not installed", reason)
	case installed.Ours:
		return fmt.Errorf(`%s needs the helm-diff plugin; run "helm-stamp setup --remove --diff" to take our stand-in away, then install it`, reason)
	}
	return nil
}

func (h Handover) host(ctx context.Context, call Call) (*helm.Helm, error) {
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	host, err := call.Helm.PluginHost(ctx)
	if err != nil {
		return nil, err
	}
	host = host.WithEnv(handoverVariable, string(text))
	host = host.WithEnv("GOTRACEBACK", "crash")                            // a panic would exit with 2
	host = host.WithEnv("HELM_DIFF_USE_UPGRADE_DRY_RUN", "false")          // it must ask for a template, which is exact here if need be
	host = host.WithEnv("HELM_DIFF_COLOR", strconv.FormatBool(call.Color)) // Helm 4 would take --color for its own
	return host, nil
}

// tidy is for a diff of live objects, which helm-diff gets from the cluster itself.
func (n Notes) tidy(report []byte) []byte {
	for _, checksum := range n.Checksums {
		report = bytes.ReplaceAll(report, []byte(checksum), []byte("(hidden)"))
	}
	const annotationIndent = "      " // of a context line in metadata.annotations
	isVolatile := map[string]bool{}
	for _, key := range n.Volatile {
		isVolatile[annotationIndent+key] = true
	}
	var out []byte
	for line := range bytes.Lines(report) {
		key, _, _ := bytes.Cut(line, []byte(": "))
		if !isVolatile[string(key)] {
			out = append(out, line...)
		}
	}
	return out
}
