//go:build unix

// Measure runs a command with its own streams. Then it writes to a file the
// command's exit code, its elapsed and CPU nanoseconds, and its peak bytes.
//
// It is a program apart because Linux counts the memory of whoever starts a
// process towards that process's peak, and the benchmark itself is large.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

// timeLimit keeps one command that hangs from holding up the whole benchmark.
const timeLimit = 3 * time.Minute

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: measure FIGURES_FILE COMMAND [ARG...]")
		os.Exit(1)
	}
	if err := measure(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, "measure:", err)
		os.Exit(1)
	}
}

func measure(figuresPath, program string, args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, fmt.Errorf("stopped after %s", timeLimit))
	defer cancel()

	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	// In a group of its own, the command can be ended along with all that it started.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	state := cmd.ProcessState
	if state == nil {
		return err
	}
	cpu := state.UserTime() + state.SystemTime()
	figures := fmt.Appendln(nil, state.ExitCode(), elapsed.Nanoseconds(), cpu.Nanoseconds(), peakBytes(state))
	return os.WriteFile(figuresPath, figures, 0o644)
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}
