//go:build !unix

package helm

import (
	"context"
	"os/exec"
)

// become leaves Ctrl+C to helm, which shares the console and gets it too.
func become(ctx context.Context, cmd *exec.Cmd) error {
	cmd.Cancel = nil
	return wait(context.WithoutCancel(ctx), cmd)
}
