//go:build unix

// Measure runs a command with its own streams, then writes the command's exit
// code, nanoseconds and peak bytes to a file.
//
// It is a program apart because Linux counts the memory of whoever starts a
// process towards that process's peak, and the benchmark itself is large.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: measure REPORT COMMAND [ARG...]")
		os.Exit(1)
	}
	if err := measure(os.Args[1], exec.Command(os.Args[2], os.Args[3:]...)); err != nil {
		fmt.Fprintln(os.Stderr, "measure:", err)
		os.Exit(1)
	}
}

func measure(report string, cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if cmd.ProcessState == nil {
		return err
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return os.WriteFile(report, fmt.Appendln(nil, cmd.ProcessState.ExitCode(), elapsed.Nanoseconds(), peak), 0o644)
}
