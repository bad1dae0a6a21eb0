// Command helm-stamp adds labels, annotations and other edits to everything
// that a Helm chart renders.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/helm-stamp/helm-stamp/internal/cli"
	"github.com/helm-stamp/helm-stamp/internal/helm"
)

// version is set by release builds.
var version string

func main() {
	// A crash would otherwise exit with 2, which tells helmfile to deploy.
	debug.SetTraceback("crash")
	collectLate()
	os.Exit(cli.Run(signalContext(), buildVersion()))
}

// collectLate keeps the collector out of a short run, where it would take much
// of the time. A run that outgrows the first cycle gets a pace that spares memory.
func collectLate() {
	usual := debug.SetGCPercent(1000)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual*2)
}

// signalContext ends on a signal, so that helm hears of it and temporary files are removed.
func signalContext() context.Context {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup, which helm must inherit
			signal.Notify(signals, s)
		}
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed pipe becomes an error
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() { cancel(helm.Interrupt{Signal: <-signals}) }()
	return ctx
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
