//go:build !unix

package helm

import (
	"context"
	"os/exec"
)

// become leaves Ctrl+C to helm, which shares the console and gets it too.
func (h *Helm) become(ctx context.Context, cmd *exec.Cmd) error {
	cmd.Cancel = nil
	return h.runGuarded(context.WithoutCancel(ctx), cmd)
}
