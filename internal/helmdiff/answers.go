package helmdiff

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"regexp"
	"slices"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/diff"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/relayout"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// ReadsRelease reports whether line is helm-diff's "get manifest" or "get hooks".
func ReadsRelease(line args.Line) bool {
	return line.Command() == "get" && slices.Contains([]string{"manifest", "hooks"}, line.Positional(1))
}

// Release answers those two.
func (h *Handover) Release(ctx context.Context, program *helm.Helm, line args.Line, streams helm.Streams) ([]byte, error) {
	stream, err := program.Capture(ctx, line, streams)
	if err != nil {
		return nil, err
	}
	return h.shown(stream)
}

// DeployOf returns the deploy that helm-diff's template command stands for.
// That command has all the values. own is the deploy that the diff was asked about.
func DeployOf(template, own args.Line) args.Line {
	fromTemplate := slices.Concat(args.GlobalFlags, args.SourceFlags)
	deploy := args.New(own.Command(), template.ReleaseName(), template.Chart())
	deploy = deploy.Plus(own.Flags().Without(fromTemplate...)).Plus(template.Only(fromTemplate...))
	if deploy.Command() == "upgrade" {
		deploy = deploy.WithOn("install").WithOn("reset-values")
	}
	return deploy
}

// Template answers helm-diff's "template". It compares text, so each object
// takes the layout that it has in the release.
func (h *Handover) Template(ctx context.Context, upgrade diff.Upgrade, reporter diff.Reporter) ([]byte, error) {
	outcome, preview, err := upgrade.Run(ctx)
	if err := reporter.Record(outcome, err); err != nil {
		return nil, err
	}
	if err := h.leaveNotes(outcome, preview, upgrade.Wrapper.UpgradesCRDs); err != nil {
		return nil, err
	}
	deployed, err := h.shown(preview.Deployed.Joined())
	if err != nil {
		return nil, err
	}
	next := preview.Next
	if !upgrade.Line.IsOn("include-crds") {
		next.CRDs = nil
	}
	if upgrade.Line.IsOn("no-hooks") {
		next.Hooks = nil
	}
	stream, err := h.shown(next.Joined())
	if err != nil {
		return nil, err
	}
	return relayout.Next(deployed, stream, h.Options)
}

func (h *Handover) leaveNotes(outcome diff.Outcome, preview wrapper.Preview, upgradesCRDs bool) error {
	var notes Notes
	for _, finding := range outcome.Findings() {
		notes.Findings = append(notes.Findings, finding.String())
		notes.MustDeploy = notes.MustDeploy || finding.Kind == compare.Redeploy
	}
	if upgradesCRDs { // helm-diff does not see crds/
		notes.MustDeploy = outcome.Changed()
	}
	if h.Live {
		notes.Volatile = h.volatileKeys(preview.Deployed.Joined())
		notes.Checksums = checksums(slices.Concat(preview.Deployed.Joined(), preview.Next.Manifest, preview.Next.Hooks))
	}
	text, err := json.Marshal(notes)
	if err != nil {
		return err
	}
	return os.WriteFile(h.Notes, text, 0o600)
}

func (h *Handover) volatileKeys(stream []byte) []string {
	keys := []string{manifest.VolatileAnnotation}
	objects, _ := manifest.Objects(stream) // it has just been compared
	for _, o := range objects {
		keys = append(keys, o.VolatileKeys()...)
	}
	return slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(h.Options.Stamped, key) })
}

func checksums(stream []byte) []string {
	var digests []string
	for _, found := range regexp.MustCompile(postrender.ChecksumAnnotation+`\W+([0-9a-f]{64})`).FindAllSubmatch(stream, -1) {
		digests = append(digests, string(found[1]))
	}
	return digests
}

// shown returns stream without what a diff must not show.
func (h *Handover) shown(stream []byte) ([]byte, error) {
	stream, err := h.withoutVolatile(stream)
	if err != nil || h.Live { // a token would differ from the live value for ever
		return stream, err
	}
	return relayout.Conceal(stream, h.Key, h.Options)
}

func (h *Handover) withoutVolatile(stream []byte) ([]byte, error) {
	if !bytes.Contains(stream, []byte(manifest.VolatileAnnotation)) {
		return stream, nil
	}
	return manifest.EditStream(stream, func(o *manifest.Object) error {
		o.DropVolatile(o.VolatileKeys(), h.Options.Stamped)
		return nil
	})
}
