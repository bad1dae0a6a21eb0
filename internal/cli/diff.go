package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/helm"
)

func (p *process) diff(ctx context.Context) error {
	if mode := p.env.Get("HELM_STAMP_DIFF"); mode != "" && mode != "plugin" && mode != "builtin" {
		return fmt.Errorf("HELM_STAMP_DIFF is %q; it must be plugin or builtin", mode)
	}
	f := p.newDiffFlags()
	subcommand := helm.ParseArgs(p.words, takesValue(f.FlagSet)).Positional(1)
	if slices.Contains([]string{"revision", "rollback", "release", "local", "version", "completion"}, subcommand) {
		return p.handOver(ctx, f, `"diff `+subcommand+`"`, nil)
	}
	f.ParseErrorsAllowlist.UnknownFlags = p.env.Get("HELM_DIFF_IGNORE_UNKNOWN_FLAGS") == "true"
	rest, err := p.parse(f.FlagSet)
	if err != nil {
		return err
	}
	if len(rest) > 0 && rest[0] == "upgrade" { // helm-diff lets the word be left out
		rest = rest[1:]
	}
	if len(rest) != 2 {
		return errors.New("diff upgrade takes a release and a chart; see helm-stamp diff upgrade --help")
	}
	if err := f.finish(p.env); err != nil {
		return err
	}
	args := f.upgrade(rest[0], rest[1])
	if option := f.needsPlugin(p.env); option != "" {
		return p.handOver(ctx, f, option, args)
	}
	return p.diffUpgrade(ctx, f, args)
}

func (p *process) diffUpgrade(ctx context.Context, f *diffFlags, args helm.Args) error {
	h, err := helm.Find(p.env, p.self)
	if err != nil {
		return err
	}
	stamps, args, err := p.takeStampFlags(args.Plus(helmFlags(f.FlagSet, stampFlagNames...)), nil)
	if err != nil {
		return err
	}
	c, renderer, err := p.rendererFor(ctx, h, stamps, args)
	if err != nil {
		return err
	}
	if !f.isOffline() && args.Has("api-versions") {
		p.note("using the cluster's API versions, as the upgrade will; --api-versions counts only with --dry-run")
	}
	w := helm.NewWrapper(h, renderer, p.Streams)
	defer w.Close()
	preview, err := w.Preview(ctx, args, wantsExact(p.env))
	if errors.Is(err, helm.ErrNoRelease) {
		return fmt.Errorf("release %q is not installed; --allow-unreleased shows all of it as added", args.ReleaseName())
	}
	if err != nil {
		return err
	}
	f.options.Namespace, f.options.Stamped = preview.Namespace, c.rules.AnnotationKeys()
	result, err := compare.Streams(preview.Deployed, preview.Next, f.options)
	if err != nil {
		return err
	}
	var report bytes.Buffer
	if err := result.Write(&report, f.format); err != nil {
		return err
	}
	if f.validates() {
		if err := w.Validate(ctx, args, preview, result.Pending()); err != nil {
			return err
		}
	}
	if preview.Revision == 0 && !f.isOffline() {
		p.note("release %q is not installed, so all of it is new", args.ReleaseName())
	}
	return p.finishDiff(ctx, f, args, preview.State, report.Bytes(), result.Changed() || preview.Revision == 0)
}

// finishDiff prints the report and picks the exit code. A release whose last
// deploy did not finish is a change, or a retry would succeed without deploying.
func (p *process) finishDiff(ctx context.Context, f *diffFlags, args helm.Args, state helm.State, report []byte, changed bool) error {
	if reason := state.Unfinished(); reason != "" {
		reason = fmt.Sprintf("release %q must be deployed again: %s", args.ReleaseName(), reason)
		if changed = true; slices.Contains([]string{"diff", "simple", "dyff"}, f.format.Output) {
			report = append([]byte(reason+"\n"), report...)
		} else {
			p.note("%s", reason)
		}
	}
	if err := p.print(ctx, report); err != nil {
		return err
	}
	if changed && f.isOn("detailed-exitcode") {
		return errChanges
	}
	return nil
}
