//go:build !linux

package testenv

import "os/exec"

// dieWithParent needs Linux. Elsewhere only Cleanup and Ctrl-C stop the servers.
func dieWithParent(*exec.Cmd) {}
