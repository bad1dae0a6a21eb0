// Bench times helm-stamp beside the tools that it replaces and prints a
// Markdown table of medians, ratios and targets. Run it with scripts/bench.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

type suite struct {
	name, about string
	run         func(*bench) error
}

var suites = []suite{
	{"filter", "a label and an annotation on a stream, against yq and kustomize", filterSuite},
	{"rules", "pod labels, a registry move, checksums and a patch, against kustomize", rulesSuite},
	{"wrapper", "pass-through and `template` by each route, against plain Helm", wrapperSuite},
	{"diff", "`diff upgrade` on a real API server, against the helm-diff that " + testenv.HelmDiffVariable + " names", diffSuite},
	{"argocd", "`argocd generate`, against `helm template`", argocdSuite},
	{"set", "`set` on a values file, against `yq -i`", setSuite},
	{"api", "the Go API, against a kyaml round trip", apiSuite},
	{"growth", "time and memory at ten times the size", growthSuite},
}

type options struct {
	runs, helm      int
	streams, charts []string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var opts options
	pflag.IntVar(&opts.runs, "runs", 9, "timed runs of each command, after one to warm up")
	pflag.IntVar(&opts.helm, "helm", 0, "use only Helm 3 or 4")
	pflag.StringArrayVar(&opts.streams, "stream", nil, "a `file` of manifests to use in place of the generated ones; repeatable")
	pflag.StringArrayVar(&opts.charts, "chart", nil, "a chart's `folder` to use in place of the generated ones; repeatable")
	directory := pflag.String("directory", ".", "the `folder` that relative paths start from")
	pflag.Usage = usage
	pflag.Parse()

	if opts.runs < 1 {
		return errors.New("--runs must be at least 1")
	}
	if !slices.Contains([]int{0, 3, 4}, opts.helm) {
		return errors.New("--helm must be 3 or 4")
	}
	chosen, err := choose(pflag.Args())
	if err != nil {
		return err
	}
	if err := os.Chdir(*directory); err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer testenv.Cleanup()
	b, err := newBench(ctx, opts, os.Stdout)
	if err != nil {
		return err
	}
	for _, s := range chosen {
		b.report.begin(s.name, s.about)
		if err := s.run(b); err != nil {
			b.report.failure(s.name, err)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return b.report.end()
}

func choose(names []string) ([]suite, error) {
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

func usage() {
	fmt.Print("Usage: scripts/bench [FLAGS] [SUITE...]\n\nSuites, all by default:\n")
	for _, s := range suites {
		fmt.Printf("  %-8s %s\n", s.name, s.about)
	}
	fmt.Printf("\nFlags:\n%s\nA command that fails or skips its work gives exit 1. A missed target is only marked.\n", pflag.CommandLine.FlagUsages())
}
