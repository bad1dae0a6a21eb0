package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// diffUsages are the subcommands of diff.
var diffUsages = map[string]string{
	"upgrade":  "RELEASE CHART [FLAGS]\n\nShows what an upgrade would change, and what the cluster would refuse.",
	"revision": "RELEASE REVISION [REVISION] [FLAGS]\n\nCompares two revisions of a release, or one with the latest.",
	"rollback": "RELEASE REVISION [FLAGS]\n\nShows what a rollback would change. Revision 0 is the one before the latest.",
	"release":  "[NAMESPACE/]RELEASE [NAMESPACE/]RELEASE [FLAGS]\n\nCompares two releases of one chart.",
	"local":    "CHART CHART [FLAGS]\n\nCompares what two charts render with the same values. It needs no cluster.",
	"files":    "OLD NEW [FLAGS]\n\nCompares two renders, each a file, a folder or a pipe. It needs no helm and no cluster.",
}

// diffFlags are helm-diff's flags and variables, and ours.
type diffFlags struct {
	*pflag.FlagSet
	subcommand string
	stamps     stampFlags
	options    compare.Options
	format     compare.Format
	lines      []string
}

// renderFlags are those of Helm's that decide what a chart renders.
var renderFlags = slices.Concat(args.SourceFlags, []string{"enable-dns", "skip-schema-validation", "kube-version", "api-versions"})

// upgradeFlags are those that also decide what an upgrade does.
var upgradeFlags = slices.Concat(renderFlags, []string{
	"reset-values", "reuse-values", "reset-then-reuse-values", "disable-openapi-validation",
	"force", "force-replace", "force-conflicts", "skip-crds",
})

func (p *process) newDiffFlags(subcommand string) *diffFlags {
	f := &diffFlags{FlagSet: p.flagSet("diff " + subcommand + " " + diffUsages[subcommand]), subcommand: subcommand}
	f.addReportFlags()
	fromHelm := args.GlobalFlags
	switch subcommand {
	case "upgrade":
		f.addUpgradeFlags()
		fromHelm = slices.Concat(upgradeFlags, fromHelm)
	case "local":
		f.String("release", "release", "the `NAME` of the release")
		f.Bool("include-crds", false, "compare crds/ too")
		fromHelm = slices.Concat(renderFlags, fromHelm)
	case "files":
		f.String("release", "", "the `NAME` of the release, for rules that match on it")
		f.StringP("namespace", "n", "", "the `NAME` of the namespace, for objects that state none")
		fromHelm = nil
	}
	f.stamps.register(f.FlagSet)
	addHelmFlags(f.FlagSet, fromHelm...)
	ownUsage := f.Usage
	f.Usage = func() {
		ownUsage()
		_, _ = fmt.Fprint(p.Out, listOfHelmFlags(fromHelm), "\nThe diff commands are upgrade, revision, rollback, release, local and files.\n")
	}
	return f
}

func (f *diffFlags) addReportFlags() {
	f.Bool("detailed-exitcode", false, "exit with 2 if there are changes")
	f.BoolVar(&f.options.NoHooks, "no-hooks", false, "leave out hooks")
	f.BoolVar(&f.options.IncludeTests, "include-tests", false, "compare test hooks too")
	f.StringVar(&f.format.Output, "output", "diff", "diff, markdown, simple, json, structured, template (from HELM_DIFF_TPL) or dyff")
	f.IntVarP(&f.format.Context, "context", "C", -1, "lines to show around a change")
	f.Bool("color", false, "always use colour")
	f.Bool("no-color", false, "never use colour")
	f.Float64VarP(&f.options.FindRenames, "find-renames", "D", 0, "pair a removed and an added object that differ by less than this fraction")
	f.BoolVar(&f.options.Normalize, "normalize-manifests", false, "show objects with sorted keys and no comments")
	f.Bool("strip-trailing-cr", false, "always on: line endings are never a change")
	f.BoolVar(&f.options.ShowSecrets, "show-secrets", false, "show the values of Secrets")
	f.BoolVar(&f.options.ShowSecretsDecoded, "show-secrets-decoded", false, "show the values of Secrets, decoded")
	f.BoolP("suppress-secrets", "q", false, "hide changes to Secrets")
	f.StringArrayVar(&f.options.SuppressKinds, "suppress", nil, "hide changes to this `KIND`")
	f.StringArrayVar(&f.lines, "suppress-output-line-regex", nil, "hide lines that match this `REGEX`")
}

func (f *diffFlags) addUpgradeFlags() {
	f.Bool("allow-unreleased", false, "show a release that does not exist as all added")
	f.Bool("install", false, "the same as --allow-unreleased")
	f.String("dry-run", "none", "client leaves the cluster alone and shows all as added")
	f.Lookup("dry-run").NoOptDefVal = "client"
	f.Bool("three-way-merge", false, "compare with the live objects, not the stored release")
	f.Bool("take-ownership", false, "the same, and show the objects that the release would adopt")
	f.Bool("strict", false, "exit with 1 if the cluster would refuse any object")
	f.Bool("disable-validation", false, "do not ask the cluster what it would refuse; --api-versions then counts")
	f.Bool("include-crds", false, "compare crds/ with the cluster's CRDs too")
	f.String("server-side", "auto", "whether the upgrade uses server-side apply: true, false or auto")
}

func listOfHelmFlags(names []string) string {
	if len(names) == 0 {
		return ""
	}
	const width = 100
	text := "\nIt also takes these flags of Helm's:\n"
	line := " "
	for _, name := range names {
		if len(line)+len(name) > width {
			text += line + "\n"
			line = " "
		}
		line += " --" + name
	}
	return text + line + "\n"
}

func (f *diffFlags) isOn(name string) bool { return isOn(f.FlagSet, name) }

// diffVariables give a flag its value where the command line does not.
var diffVariables = map[string]string{
	"output":              "HELM_DIFF_OUTPUT",
	"context":             "HELM_DIFF_OUTPUT_CONTEXT",
	"normalize-manifests": "HELM_DIFF_NORMALIZE_MANIFESTS",
	"three-way-merge":     "HELM_DIFF_THREE_WAY_MERGE",
}

var diffChoices = map[string][]string{
	"dry-run":     {"client", "server", "none", "true", "false"},
	"server-side": {"true", "false", "auto"},
}

// finish applies the variables, and checks all that can be checked before helm runs.
func (f *diffFlags) finish(env helm.Env, writesTerminal bool) error {
	for flag, variable := range diffVariables {
		value := env.Get(variable)
		if value == "" || f.Lookup(flag) == nil || f.Changed(flag) {
			continue
		}
		if err := f.Set(flag, value); err != nil {
			return fmt.Errorf("%s: invalid value %q", variable, value)
		}
	}
	for flag, choices := range diffChoices {
		value := valueOf(f.FlagSet, flag)
		if f.Changed(flag) && !slices.Contains(choices, value) {
			return fmt.Errorf("--%s is %q; it must be one of %s", flag, value, strings.Join(choices, ", "))
		}
	}
	for _, line := range f.lines {
		pattern, err := regexp.Compile(line)
		if err != nil {
			return fmt.Errorf("--suppress-output-line-regex: %w", err)
		}
		f.options.SuppressLines = append(f.options.SuppressLines, pattern)
	}
	if f.isOn("suppress-secrets") {
		f.options.SuppressKinds = append(f.options.SuppressKinds, "Secret")
	}
	f.format.Color = f.wantsColor(env, writesTerminal)
	if err := f.readTemplate(env.Get("HELM_DIFF_TPL")); err != nil {
		return fmt.Errorf("HELM_DIFF_TPL: %w", err)
	}
	if f.format.Output == "dyff" {
		return nil
	}
	return f.format.Validate()
}

func (f *diffFlags) readTemplate(path string) error {
	if path == "" || f.format.Output != "template" {
		return nil
	}
	saved, err := manifest.ReadFile(path)
	if err != nil {
		return err
	}
	text, err := manifest.Decode(saved)
	f.format.Template = string(text)
	return err
}

func (f *diffFlags) wantsColor(env helm.Env, writesTerminal bool) bool {
	fromEnv, err := strconv.ParseBool(env.Get("HELM_DIFF_COLOR"))
	switch {
	case f.isOn("no-color"):
		return false
	case f.Changed("color"):
		return f.isOn("color")
	case err == nil:
		return fromEnv
	}
	return writesTerminal && env.Get("TERM") != "dumb" && env.Get("NO_COLOR") == ""
}

// flagOr returns a switch if it was given, and otherwise what the rules file says.
func (f *diffFlags) flagOr(name string, fromRules bool) bool {
	if f.Changed(name) {
		return f.isOn(name)
	}
	return fromRules
}

// isOffline reports whether the diff must leave the cluster alone.
func (f *diffFlags) isOffline() bool {
	mode := valueOf(f.FlagSet, "dry-run")
	return f.subcommand == "local" || mode == "client" || mode == "true"
}

// common returns the flags that choose the cluster and the rules.
func (f *diffFlags) common() args.Line {
	return helmFlags(f.FlagSet, slices.Concat(args.GlobalFlags, stampFlagNames)...).Without("color")
}

// deploy returns the helm command that the diff previews, with the stamp flags.
func (f *diffFlags) deploy(release, chart string) args.Line {
	own := []string{"no-hooks", "include-crds"}
	if f.isOffline() {
		flags := helmFlags(f.FlagSet, slices.Concat(renderFlags, own)...)
		return args.New("install", release, chart).Plus(f.common()).Plus(flags).With("dry-run", "client")
	}
	flags := helmFlags(f.FlagSet, slices.Concat(upgradeFlags, own, []string{"server-side", "take-ownership"})...)
	line := args.New("upgrade", release, chart).Plus(f.common()).Plus(flags)
	if f.isOn("install") || f.isOn("allow-unreleased") {
		return line.WithOn("install")
	}
	return line
}

// pluginReason names the option that only helm-diff can answer, or is empty.
func (f *diffFlags) pluginReason(env helm.Env) string {
	isOnlyOurs := f.subcommand == "files" || f.format.Output == "markdown"
	switch {
	case f.format.Output == "dyff":
		return "--output dyff"
	case env.Get("HELM_STAMP_DIFF") == "plugin" && !isOnlyOurs:
		return "HELM_STAMP_DIFF=plugin"
	}
	return ""
}
