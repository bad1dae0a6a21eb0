package testenv

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers a test that panics, times out or is killed before Cleanup.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
