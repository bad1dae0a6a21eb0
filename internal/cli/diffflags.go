package cli

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// diffFlags are helm-diff's flags and variables.
type diffFlags struct {
	*pflag.FlagSet
	stamps  stampFlags
	options compare.Options
	format  compare.Format
	lines   []string
}

// forHelm lists the flags that go to the render unchanged.
var forHelm = slices.Concat(helm.GlobalFlags, helm.SourceFlags, strings.Fields(`reset-values reuse-values reset-then-reuse-values
	enable-dns skip-schema-validation disable-openapi-validation kube-version api-versions include-crds no-hooks`))

func (p *process) newDiffFlags() *diffFlags {
	f := &diffFlags{FlagSet: p.flagSet("diff upgrade RELEASE CHART [FLAGS]\n\nIt also takes the flags of helm upgrade that choose the chart, the values and the cluster.")}
	f.Bool("detailed-exitcode", false, "exit with 2 if there are changes")
	f.Bool("allow-unreleased", false, "show a release that does not exist as all added")
	f.Bool("install", false, "the same as --allow-unreleased")
	f.String("dry-run", "none", "client leaves the cluster alone and shows all as added")
	f.Lookup("dry-run").NoOptDefVal = "client"
	f.Bool("disable-validation", false, "do not check changed objects against the cluster")
	f.BoolVar(&f.options.NoHooks, "no-hooks", false, "leave out hooks")
	f.BoolVar(&f.options.IncludeTests, "include-tests", false, "compare test hooks too")
	f.StringVar(&f.format.Output, "output", "diff", "diff, simple, json, structured, template (from HELM_DIFF_TPL) or dyff")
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
	f.String("server-side", "auto", "true, false or auto; the manifests are the same for each")
	f.Bool("three-way-merge", false, "compare with the live objects; needs helm-diff")
	f.Bool("take-ownership", false, "show objects that would be adopted; needs helm-diff")
	f.stamps.register(f.FlagSet)
	addHelmFlags(f.FlagSet, forHelm...)
	return f
}

func (f *diffFlags) isOn(name string) bool { return isOn(f.FlagSet, name) }

// finish applies the variables, and checks all that can be checked before helm runs.
func (f *diffFlags) finish(env helm.Env) error {
	for flag, variable := range map[string]string{
		"output": "HELM_DIFF_OUTPUT", "context": "HELM_DIFF_OUTPUT_CONTEXT",
		"normalize-manifests": "HELM_DIFF_NORMALIZE_MANIFESTS", "three-way-merge": "HELM_DIFF_THREE_WAY_MERGE",
	} {
		if value := env.Get(variable); value != "" && !f.Changed(flag) {
			if err := f.Lookup(flag).Value.Set(value); err != nil {
				return fmt.Errorf("%s: invalid value %q", variable, value)
			}
		}
	}
	for flag, valid := range map[string][]string{"dry-run": {"client", "server", "none", "true", "false"}, "server-side": {"true", "false", "auto"}} {
		if value := f.Lookup(flag).Value.String(); !slices.Contains(valid, value) {
			return fmt.Errorf("--%s is %q; it must be one of %s", flag, value, strings.Join(valid, ", "))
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
	if path := env.Get("HELM_DIFF_TPL"); path != "" && f.format.Output == "template" {
		text, err := manifest.ReadFile(path)
		if err == nil {
			text, err = manifest.Decode(text)
		}
		if err != nil {
			return fmt.Errorf("HELM_DIFF_TPL: %w", err)
		}
		f.format.Template = string(text)
	}
	f.format.Color = f.wantsColor(env)
	if f.format.Output == "dyff" {
		return nil
	}
	return f.format.Validate()
}

func (f *diffFlags) wantsColor(env helm.Env) bool {
	fromEnv, err := strconv.ParseBool(env.Get("HELM_DIFF_COLOR"))
	switch {
	case f.isOn("no-color"):
		return false
	case f.Changed("color"):
		return f.isOn("color")
	case err == nil:
		return fromEnv
	}
	return isTerminal(os.Stdout) && env.Get("TERM") != "dumb" && env.Get("NO_COLOR") == ""
}

// isOffline reports whether the diff must leave the cluster alone.
func (f *diffFlags) isOffline() bool {
	mode := f.Lookup("dry-run").Value.String()
	return mode == "client" || mode == "true"
}

func (f *diffFlags) validates() bool { return !f.isOffline() && !f.isOn("disable-validation") }

func wantsExact(env helm.Env) bool { return env.Get("HELM_DIFF_USE_UPGRADE_DRY_RUN") == "true" }

// upgrade returns the helm command that the diff previews.
func (f *diffFlags) upgrade(release, chart string) helm.Args {
	args := helm.NewArgs("upgrade", release, chart).Plus(helmFlags(f.FlagSet, forHelm...)).Without("color")
	if f.isOffline() {
		args = args.With("dry-run", "client")
	}
	return args.With("install", strconv.FormatBool(f.isOffline() || f.isOn("install") || f.isOn("allow-unreleased")))
}

// needsPlugin names the option that only helm-diff can answer, or is empty.
func (f *diffFlags) needsPlugin(env helm.Env) string {
	switch {
	case f.isOn("three-way-merge"):
		return "--three-way-merge"
	case f.isOn("take-ownership"):
		return "--take-ownership"
	case f.format.Output == "dyff":
		return "--output dyff"
	case env.Get("HELM_STAMP_DIFF") == "plugin":
		return "HELM_STAMP_DIFF=plugin"
	}
	return ""
}
