package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/cluster"
	"github.com/helm-stamp/helm-stamp/internal/config"
	"github.com/helm-stamp/helm-stamp/internal/diff"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/helm/plugin"
	"github.com/helm-stamp/helm-stamp/internal/helmfile"
	"github.com/helm-stamp/helm-stamp/internal/task"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// diffCommand is a diff whose command line has been read.
type diffCommand struct {
	*process
	flags *diffFlags
	// operands follow the subcommand.
	operands []string
	reporter diff.Reporter
}

func (p *process) diff(ctx context.Context) error {
	if p.diffSubcommand() == "version" {
		return p.print(ctx, []byte(plugin.DiffVersion+"\n"))
	}
	d, err := p.parseDiff()
	if err != nil {
		return err
	}
	if reason := d.flags.pluginReason(p.env); reason != "" {
		return d.handOver(ctx, reason)
	}
	outcome, err := d.run(ctx)
	report, err := d.reporter.Report(outcome, err)
	if err != nil {
		return err
	}
	return d.finish(ctx, report, outcome.Changed())
}

func (p *process) diffSubcommand() string {
	return args.Parse(p.words, takesValue(p.newDiffFlags("upgrade").FlagSet)).Positional(1)
}

func (p *process) parseDiff() (*diffCommand, error) {
	if mode := p.env.Get("HELM_STAMP_DIFF"); mode != "" && mode != "plugin" && mode != "builtin" {
		return nil, fmt.Errorf("HELM_STAMP_DIFF is %q; it must be plugin or builtin", mode)
	}
	subcommand := p.diffSubcommand()
	_, isNamed := diffUsages[subcommand]
	if !isNamed { // helm-diff lets the word be left out
		subcommand = "upgrade"
	}
	flags := p.newDiffFlags(subcommand)
	flags.ParseErrorsAllowlist.UnknownFlags = p.env.Get("HELM_DIFF_IGNORE_UNKNOWN_FLAGS") == "true"
	operands, err := p.parse(flags.FlagSet)
	if err != nil {
		return nil, err
	}
	if isNamed && len(operands) > 0 {
		operands = operands[1:]
	}
	takesThree := subcommand == "revision" && len(operands) == 3
	if len(operands) != 2 && !takesThree {
		usage, _, _ := strings.Cut(diffUsages[subcommand], " [FLAGS]")
		return nil, fmt.Errorf("diff %s takes %s; see helm-stamp diff %[1]s --help", subcommand, usage)
	}
	if err := flags.finish(p.env, p.writesTerminal()); err != nil {
		return nil, err
	}
	d := &diffCommand{process: p, flags: flags, operands: operands}
	reportFile := helmfile.Resolve(p.env.Get("HELM_STAMP_REPORT"), p.env)
	d.reporter = diff.Reporter{Format: flags.format, File: reportFile, Log: diff.NewLog(p.Err)}
	d.reporter.Format.Title = d.title()
	return d, nil
}

// title names the diff in a report until its namespace is known.
func (d *diffCommand) title() string {
	switch d.flags.subcommand {
	case "upgrade":
		return d.operands[0]
	case "files", "local": // whose operands may be pipes, or URLs with credentials
		return ""
	}
	return "diff " + d.flags.subcommand + " " + strings.Join(d.operands, " ")
}

func (d *diffCommand) finish(ctx context.Context, report []byte, changed bool) error {
	if err := d.print(ctx, report); err != nil {
		return err
	}
	if changed && d.flags.isOn("detailed-exitcode") {
		return errChanges
	}
	return nil
}

func (d *diffCommand) run(ctx context.Context) (diff.Outcome, error) {
	if d.flags.subcommand == "files" {
		return d.files(ctx)
	}
	h, err := helm.Find(d.env, d.self)
	if err != nil {
		return diff.Outcome{}, err
	}
	switch d.flags.subcommand {
	case "upgrade":
		return d.upgrade(ctx, h)
	case "local":
		return d.local(ctx, h)
	}
	return d.stored(ctx, h)
}

// useRules takes the settings of a diff from the rules.
func (d *diffCommand) useRules(rules postrender.Rules, release, namespace string) {
	options := &d.flags.options
	options.Release = release
	options.Namespace = namespace
	options.Stamped = rules.AnnotationKeys()
	options.Ignore = rules.Diff.Ignore
	options.Mask = rules.Diff.Mask
	options.PodTemplates = rules.PodTemplates
	d.reporter.Strict = d.flags.flagOr("strict", rules.Diff.Strict)
	d.reporter.Explains = d.flags.isOn("explain")
}

// newUpgrade prepares the diff of a deploy. Its wrapper must be closed.
func (d *diffCommand) newUpgrade(ctx context.Context, h *helm.Helm, deploy args.Line) (diff.Upgrade, error) {
	r, err := d.openRelease(ctx, h, deploy, d.reporter.Log)
	if err != nil {
		return diff.Upgrade{}, err
	}
	d.useRules(r.config.Rules, deploy.ReleaseName(), r.namespace())
	return diff.Upgrade{
		Wrapper:  r.newWrapper(d.Streams),
		Line:     r.line,
		Options:  d.flags.options,
		Live:     d.flags.isOn("take-ownership") || d.flags.flagOr("three-way-merge", r.config.Rules.Diff.Live),
		Validate: !d.flags.isOn("disable-validation"),
		Exact:    d.env.Get("HELM_DIFF_USE_UPGRADE_DRY_RUN") == "true",
	}, nil
}

func (d *diffCommand) upgrade(ctx context.Context, h *helm.Helm) (diff.Outcome, error) {
	name := d.operands[0]
	upgrade, err := d.newUpgrade(ctx, h, d.flags.deploy(name, d.operands[1]))
	if err != nil {
		return diff.Outcome{}, err
	}
	defer upgrade.Wrapper.Close()
	d.reporter.Format.Title = upgrade.Options.Namespace + "/" + name
	if !d.flags.isOffline() && upgrade.Validate && upgrade.Line.Has("api-versions") {
		d.note("using the cluster's API versions, as the upgrade will; --api-versions counts only with --disable-validation or --dry-run")
	}
	outcome, _, err := upgrade.Run(ctx)
	if err == nil && outcome.IsNew && !d.flags.isOffline() {
		d.note("release %q is not installed, so all of it is new", name)
	}
	return outcome, err
}

func (d *diffCommand) local(ctx context.Context, h *helm.Helm) (diff.Outcome, error) {
	old, err := d.newUpgrade(ctx, h, d.flags.deploy(valueOf(d.flags.FlagSet, "release"), d.operands[0]))
	if err != nil {
		return diff.Outcome{}, err
	}
	defer old.Wrapper.Close()
	return diff.Local(ctx, old.Wrapper, old.Line, d.operands[1], old.Options)
}

// loadSettings reads the rules for a diff that stamps nothing.
func (d *diffCommand) loadSettings(release, namespace string) error {
	request := d.configRequest(&d.flags.stamps)
	request.Release = release
	request.Namespace = func() string { return namespace }
	rules, err := config.LoadForDiff(request)
	d.useRules(rules, release, namespace)
	return err
}

func (d *diffCommand) files(ctx context.Context) (diff.Outcome, error) {
	if err := d.loadSettings(valueOf(d.flags.FlagSet, "release"), d.statedNamespace(d.flags.FlagSet)); err != nil {
		return diff.Outcome{}, err
	}
	return task.Interruptibly(ctx, func() (diff.Outcome, error) {
		return diff.Files(d.operands[0], d.operands[1], d.In, d.flags.options)
	})
}

func (d *diffCommand) stored(ctx context.Context, h *helm.Helm) (diff.Outcome, error) {
	flags := d.flags.common().Global()
	settings := wrapper.ClusterSettings(ctx, h, flags)
	name := d.operands[0]
	if err := d.loadSettings(revisionNamed(name).Release, settings.Namespace()); err != nil {
		return diff.Outcome{}, err
	}
	stored := diff.Stored{Helm: h, Cluster: cluster.Connect(settings), Flags: flags, Options: d.flags.options}
	if d.flags.subcommand == "release" {
		return stored.Releases(ctx, revisionNamed(name), revisionNamed(d.operands[1]))
	}
	from, to, err := revisionNumbers(d.flags.subcommand, d.operands[1:])
	if err != nil {
		return diff.Outcome{}, err
	}
	if d.flags.subcommand == "rollback" {
		return stored.Rollback(ctx, diff.Revision{Release: name, Number: from})
	}
	return stored.Revisions(ctx, diff.Revision{Release: name, Number: from}, diff.Revision{Release: name, Number: to})
}

// revisionNamed reads [NAMESPACE/]RELEASE.
func revisionNamed(text string) diff.Revision {
	namespace, release, hasNamespace := strings.Cut(text, "/")
	if !hasNamespace {
		return diff.Revision{Release: text}
	}
	return diff.Revision{Namespace: namespace, Release: release}
}

// revisionNumbers puts the lower number first. With only one, to is 0.
func revisionNumbers(subcommand string, words []string) (from, to int, err error) {
	lowest := 1
	if subcommand == "rollback" {
		lowest = 0
	}
	var numbers []int
	for _, word := range words {
		number, err := strconv.Atoi(word)
		if err != nil || number < lowest {
			return 0, 0, errors.New(strconv.Quote(word) + ` is not a revision; "helm history" lists them`)
		}
		numbers = append(numbers, number)
	}
	if len(numbers) == 1 {
		return numbers[0], 0, nil
	}
	return min(numbers[0], numbers[1]), max(numbers[0], numbers[1]), nil
}
