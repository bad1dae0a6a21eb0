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

	// These pages are never touched. They only put off collecting, which would
	// otherwise take much of a short run; a high GOGC would also multiply a large heap.
	ballast := make([]byte, 32<<20)
	code := cli.Run(signalContext(), buildVersion())
	runtime.KeepAlive(ballast)
	os.Exit(code)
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
