// Command helm-stamp adds labels, annotations and other edits to everything
// that a Helm chart renders.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"

	"github.com/helm-stamp/helm-stamp/internal/cli"
	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/memlimit"
)

// version is set by release builds.
var version string

func main() {
	// A crash would otherwise exit with 2, which tells helmfile to deploy.
	debug.SetTraceback("crash")
	paceCollector(0)
	memlimit.Apply()
	self, err := os.Executable()
	if err != nil {
		fmt.Fprintln(os.Stderr, "helm-stamp:", err)
		os.Exit(1)
	}
	os.Exit(cli.Run(signalContext(), cli.Invocation{
		Streams: helm.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr},
		Args:    os.Args,
		Env:     os.Environ(),
		Self:    self,
		Version: buildVersion(),
	}))
}

// paceCollector lets 40 MB of garbage build up before each collection, which
// would otherwise take much of a short run. A fixed GOGC that did so would also
// multiply a large heap.
func paceCollector(live uint64) {
	const headroom = 40 << 20
	debug.SetGCPercent(max(100, int(100*headroom/max(live, 4<<20))))
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		paceCollector(sample[0].Value.Uint64())
	}, struct{}{})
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
