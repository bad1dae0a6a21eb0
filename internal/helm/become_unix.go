//go:build unix

package helm

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

func (*Helm) become(_ context.Context, cmd *exec.Cmd) error {
	return fmt.Errorf("running %s: %w", cmd.Path, syscall.Exec(cmd.Path, cmd.Args, cmd.Env))
}
