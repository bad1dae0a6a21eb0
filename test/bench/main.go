// Bench times helm-stamp beside the tools that it replaces, and prints the
// figures as Markdown tables. Run it with scripts/bench.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// A suite is a group of cases, printed as one table.
type suite struct {
	name  string
	about string
	run   func(*bench) error
}

var suites = []suite{
	{name: "filter", run: filterSuite, about: "Rules on a stream, through the filter, the KRM function and the Go API"},
	{name: "review", run: reviewSuite, about: "`list-images` and `diff files` on a stream"},
	{name: "set", run: setSuite, about: "`set` on a chart's values file"},
	{name: "passthrough", run: passThroughSuite, about: "A command that is only passed on to Helm"},
	{name: "template", run: templateSuite, about: "Rendering a chart"},
	{name: "deploy", run: deploySuite, about: "`upgrade` of a release that is up to date"},
	{name: "diff", run: diffSuite, about: "`diff upgrade`, on loopback and with 30 ms added to each round trip"},
	{name: "routes", run: routesSuite, about: "The Markdown report and the live diff, through each interface"},
	{name: "apply", run: applySuite, about: "`helmfile apply` over many releases"},
	{name: "growth", run: growthSuite, about: "Time and memory at ten times the size"},
}

type options struct {
	runs int
	// enough is the time after which a case gets no more runs.
	enough time.Duration
	// helm is the major version to use, or 0 for both.
	helm int
	// only and skip select cases by their titles. Either may be nil.
	only, skip *regexp.Regexp

	streams, charts, releases []string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	opts, err := parseFlags()
	if err != nil {
		return err
	}
	chosen, err := chooseSuites(pflag.Args())
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer testenv.Cleanup()
	b, err := newBench(ctx, opts, &report{out: os.Stdout, log: os.Stderr})
	if err != nil {
		return err
	}
	defer b.noCluster.Close()

	b.report.begin()
	for _, s := range chosen {
		b.runSuite(s)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return b.report.end()
}

func (b *bench) runSuite(s suite) {
	start := time.Now()
	if err := s.run(b); err != nil {
		b.fail(s.name, err)
	}
	b.report.printTable(s.about)
	fmt.Fprintf(b.report.log, "%s took %s\n", s.name, time.Since(start).Round(time.Second))
}

func parseFlags() (options, error) {
	var opts options
	pflag.IntVar(&opts.runs, "runs", 9, "the most timed runs of each command")
	pflag.DurationVar(&opts.enough, "enough", 10*time.Second, "start no more runs of a case once its runs have taken this long")
	pflag.IntVar(&opts.helm, "helm", 0, "use only Helm 3 or 4")
	pflag.Func("only", "run only the cases whose titles match this `regexp`", compileInto(&opts.only))
	pflag.Func("skip", "leave out the cases whose titles match this `regexp`", compileInto(&opts.skip))
	pflag.StringArrayVar(&opts.streams, "stream", nil, "a `file` of manifests to use in place of the generated ones; repeatable")
	pflag.StringArrayVar(&opts.charts, "chart", nil, "a chart's `folder` to use in place of the generated ones; repeatable")
	pflag.StringArrayVar(&opts.releases, "release", nil, "a chart's `folder` to be one release of the apply suite; repeatable")
	directory := pflag.String("directory", ".", "the `folder` that relative paths start from")
	pflag.Usage = usage
	pflag.Parse()

	if opts.runs < 1 {
		return options{}, errors.New("--runs must be at least 1")
	}
	if !slices.Contains([]int{0, 3, 4}, opts.helm) {
		return options{}, errors.New("--helm must be 3 or 4")
	}
	return opts, os.Chdir(*directory)
}

func compileInto(target **regexp.Regexp) func(string) error {
	return func(pattern string) (err error) {
		*target, err = regexp.Compile(pattern)
		return err
	}
}

// selects reports whether the case with this title should run.
func (o options) selects(title string) bool {
	if o.skip != nil && o.skip.MatchString(title) {
		return false
	}
	return o.only == nil || o.only.MatchString(title)
}

func chooseSuites(names []string) ([]suite, error) {
	if len(names) == 0 {
		return suites, nil
	}
	var chosen []suite
	for _, name := range names {
		i := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown suite %q; --help lists them", name)
		}
		chosen = append(chosen, suites[i])
	}
	return chosen, nil
}

const usageNotes = `
The tables go to stdout. Each case's title, times and memory go to stderr as it ends.
A command that fails or skips its work is reported, the run goes on, and the exit code is 1.
To compare with helm-diff, set ` + testenv.HelmDiffVariable + ` to its plugin folder.
`

func usage() {
	fmt.Print("Usage: scripts/bench [FLAGS] [SUITE...]\n\nSuites, all by default:\n")
	for _, s := range suites {
		fmt.Printf("  %-12s %s\n", s.name, s.about)
	}
	fmt.Print("\nFlags:\n", pflag.CommandLine.FlagUsages(), usageNotes)
}
