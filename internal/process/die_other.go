//go:build !linux

package process

import "os/exec"

// DieWithUs does nothing: only Linux can kill a child with its parent.
func DieWithUs(*exec.Cmd) {}
