package helm

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/process"
)

// GuardCommand is the hidden command that kills helm if this program is killed.
const GuardCommand = "__guard"

// Deploy runs a helm command that changes the cluster. If this program is
// killed, helm dies with it and does not finish the deploy unwatched.
func (h *Helm) Deploy(ctx context.Context, line args.Line, streams Streams) error {
	cmd := h.command(ctx, line.Words(), streams)
	if runtime.GOOS == "linux" && !h.isScript {
		return run(ctx, cmd)
	}
	// Only Linux kills a child with its parent, and not the helm that a script has started.
	return h.runGuarded(ctx, cmd)
}

// runGuarded runs cmd beside a [Guard].
func (h *Helm) runGuarded(ctx context.Context, cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return outcome(ctx, cmd, err)
	}
	dismiss, err := h.startGuard(cmd.Process.Pid)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return fmt.Errorf("starting the process that watches helm: %w", err)
	}
	defer dismiss()
	return outcome(ctx, cmd, cmd.Wait())
}

func (h *Helm) startGuard(id int) (dismiss func(), err error) {
	guard := exec.Command(h.Self, GuardCommand, strconv.Itoa(id))
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	dismiss = func() {
		_, _ = io.WriteString(lifeline, "done")
		_ = lifeline.Close()
		_ = guard.Wait()
	}
	return dismiss, guard.Start()
}

// Guard is [GuardCommand]. If lifeline closes with nothing said, the wrapper is
// dead, and the process with this id and its descendants are killed.
func Guard(id string, lifeline io.Reader) error {
	number, err := strconv.Atoi(id)
	if err != nil || number <= 1 {
		return fmt.Errorf("%q is not the id of a process", id)
	}
	said, err := io.ReadAll(lifeline)
	if err != nil || len(said) > 0 {
		return err
	}
	for _, member := range process.Family(number) {
		if p, err := os.FindProcess(member); err == nil {
			_ = p.Kill() // it may have ended by itself
		}
	}
	return nil
}
