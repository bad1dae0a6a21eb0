package wrapper

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/task"
)

// RelayCommand is the hidden command that Helm starts as its post-renderer.
// It only carries bytes to the wrapper and back, so the rules are read once
// and their errors reach the user, whatever Helm does with stderr.
const RelayCommand = "__relay"

// relayDone ends a reply, so that one which is cut short is never deployed.
const relayDone = "\x00done"

// Relay is [RelayCommand].
func Relay(socket string, in io.Reader, out io.Writer) error {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if _, err := io.Copy(conn, in); err != nil {
		return err
	}
	if err := conn.CloseWrite(); err != nil {
		return err
	}
	reply, err := io.ReadAll(conn)
	manifests, done := bytes.CutSuffix(reply, []byte(relayDone))
	if err != nil || !done {
		return helm.ExitError{Code: 1} // the wrapper says why
	}
	_, err = out.Write(manifests)
	return err
}

// relay calls run with a helm and a command line that have edit as their post-renderer.
func (w *Wrapper) relay(ctx context.Context, h *helm.Helm, line args.Line, edit filter, run func(*helm.Helm, args.Line) error) error {
	h, line, err := w.dialect.withRelay(ctx, h, line)
	if err != nil {
		return err
	}
	dir, err := w.socketDir()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	socket := filepath.Join(dir, "s")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return err
	}
	server := task.Guess(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, serve(ctx, listener, edit) })

	helmErr := run(h, line.With("post-renderer-args", socket))
	_ = listener.Close()
	server.Stop()
	_, editErr := server.Wait()
	if editErr != nil && !errors.Is(editErr, context.Canceled) {
		return editErr
	}
	return helmErr
}

// socketDir avoids a long TMPDIR: a socket's path must fit in about 100 bytes.
func (w *Wrapper) socketDir() (string, error) {
	if len(w.private) > 80 && os.PathSeparator == '/' {
		return os.MkdirTemp("/tmp", "helm-stamp-")
	}
	return w.tempDir()
}

// serve answers relays until the listener is closed, and returns the last failure.
func serve(ctx context.Context, listener net.Listener, edit filter) (failure error) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return failure
		}
		if err := answer(ctx, conn, edit); err != nil {
			failure = err
		}
	}
}

func answer(ctx context.Context, conn net.Conn, edit filter) (err error) {
	defer task.Recover(&err)
	defer func() { _ = conn.Close() }()
	manifests, err := manifest.Read(conn)
	if err != nil {
		return err
	}
	manifests, err = edit(ctx, manifests)
	if err != nil {
		return err
	}
	reply := net.Buffers{manifests, []byte(relayDone)}
	_, _ = reply.WriteTo(conn) // Helm reports a reply that it did not get
	return nil
}
