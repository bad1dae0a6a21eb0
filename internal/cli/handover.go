package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

const handoverVariable = "HELM_STAMP_HANDOVER"

// handover is what this program tells itself when it runs helm-diff, whose
// calls of helm then come back here.
type handover struct {
	// Flags are the stamp flags.
	Flags []string
	// Stamped are the ordinary annotations, which count even if a release lists them as volatile.
	Stamped []string
	// Online is true if the render is an upgrade of a release in the cluster.
	Online, Exact, Validate bool
}

func (p *process) handedOver() (*handover, error) {
	text := p.env.Get(handoverVariable)
	if text == "" {
		return nil, nil
	}
	handed := new(handover)
	return handed, json.Unmarshal([]byte(text), handed)
}

// handOver runs the installed helm-diff. upgrade is nil for its other subcommands.
func (p *process) handOver(ctx context.Context, f *diffFlags, option string, upgrade helm.Args) error {
	h, dirs, err := p.helmAndPluginDirs(ctx)
	if err != nil {
		return err
	}
	if plugin := helm.FindPlugin(dirs, "diff"); plugin == nil {
		return fmt.Errorf("%s needs the helm-diff plugin, which is not installed", option)
	} else if plugin.Ours {
		return fmt.Errorf(`%s needs the helm-diff plugin; run "helm-stamp setup --remove --diff" to take our stand-in away, then install it`, option)
	}
	args := helm.ParseArgs(p.words, takesValue(f.FlagSet))
	handed := handover{Flags: args.Only(stampFlagNames...).Words()}
	var state helm.State
	if upgrade != nil {
		c, _, err := p.rendererFor(ctx, h, &f.stamps, upgrade)
		if err == nil && !f.isOffline() {
			state, err = h.State(ctx, upgrade)
		}
		if err != nil {
			return err
		}
		handed.Stamped, handed.Online, handed.Exact, handed.Validate = c.rules.AnnotationKeys(), !f.isOffline(), wantsExact(p.env), f.validates()
	}
	text, err := json.Marshal(handed)
	if err != nil {
		return err
	}
	// A panic would exit with 2. Helm 4 would take --color for its own.
	// helm-diff must always ask for a template, which is exact here if need be.
	h.Env = h.Env.With(handoverVariable, string(text)).With("GOTRACEBACK", "crash").With("HELM_DIFF_USE_UPGRADE_DRY_RUN", "false")
	for _, flag := range args.Only("color", "no-color") {
		_ = f.Set(flag.Flag, strconv.FormatBool(args.IsOn(flag.Flag)))
	}
	h.Env = h.Env.With("HELM_DIFF_COLOR", strconv.FormatBool(f.wantsColor(p.env)))
	call := args.Without(append([]string{"color", "no-color", "namespace"}, stampFlagNames...)...)
	if args.Has("namespace") { // helm-diff does not take -nshop
		call = call.With("namespace", args.Value("namespace"))
	}

	var report bytes.Buffer
	err = h.RunPlugin(ctx, call, helm.Streams{In: p.In, Out: &report, Err: p.Err})
	exit, _ := errors.AsType[helm.ExitError](err)
	changed := exit.Code == 2 && args.IsOn("detailed-exitcode")
	if err != nil && !changed {
		return err
	}
	_ = f.Set("detailed-exitcode", strconv.FormatBool(args.IsOn("detailed-exitcode")))
	lines := report.Bytes()
	if f.isOn("three-way-merge") || f.isOn("take-ownership") {
		lines = withoutVolatileContext(lines, state.Deployed, handed.Stamped)
	}
	return p.finishDiff(ctx, f, upgrade, state, lines, changed)
}

// withoutVolatileContext is for a diff of live objects, which helm-diff gets from the cluster itself.
func withoutVolatileContext(report, deployed []byte, stamped []string) []byte {
	keys := map[string]bool{}
	objects, _ := manifest.Objects(deployed) // helm-diff has just read them
	for _, o := range objects {
		for _, key := range append(o.VolatileKeys(), manifest.VolatileAnnotation) {
			keys[key] = !slices.Contains(stamped, key)
		}
	}
	var out []byte
	for line := range bytes.Lines(report) {
		// "      key: value" is context at the depth of metadata.annotations.
		if key, _, found := bytes.Cut(bytes.TrimPrefix(line, []byte("      ")), []byte(": ")); !found || !keys[string(key)] {
			out = append(out, line...)
		}
	}
	return out
}
