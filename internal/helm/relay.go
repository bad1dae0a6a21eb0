package helm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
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
	manifests, done := strings.CutSuffix(string(reply), relayDone)
	if err != nil || !done {
		return ExitError{1} // the wrapper says why
	}
	_, err = io.WriteString(out, manifests)
	return err
}

// relay calls run with a helm and arguments that have edit as their post-renderer.
func (w *Wrapper) relay(ctx context.Context, args Args, edit filter, run func(*Helm, Args) error) error {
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
	editing, stopEditing := context.WithCancel(ctx)
	served := make(chan error)
	go func() { served <- serve(editing, listener, edit) }()

	h, args, err := w.withRelay(ctx, args)
	if err == nil {
		err = run(h, args.With("post-renderer-args", socket))
	}
	stopEditing()
	_ = listener.Close()
	if editErr := <-served; editErr != nil && !errors.Is(editErr, context.Canceled) {
		return editErr
	}
	return err
}

// socketDir avoids a long TMPDIR: a socket's path must fit in about 100 bytes.
func (w *Wrapper) socketDir() (string, error) {
	if len(w.private) > 80 && os.PathSeparator == '/' {
		return os.MkdirTemp("/tmp", "helm-stamp-")
	}
	return w.tempDir()
}

func serve(ctx context.Context, listener net.Listener, edit filter) (failure error) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return failure
		}
		manifests, err := manifest.Read(conn)
		if err == nil {
			manifests, err = edit(ctx, manifests)
		}
		if err == nil {
			_, _ = conn.Write(append(manifests, relayDone...)) // Helm reports a reply that it did not get
		} else {
			failure = err
		}
		_ = conn.Close()
	}
}

// withRelay names the relay as the post-renderer. Helm 4 takes only a plugin,
// so it gets a private plugin folder that also links to the user's plugins.
func (w *Wrapper) withRelay(ctx context.Context, args Args) (*Helm, Args, error) {
	if w.major < 4 {
		return w.Helm, args.With("post-renderer", w.Helm.Self).With("post-renderer-args", RelayCommand), nil
	}
	installed, err := w.Helm.PluginDirs(ctx)
	if err != nil {
		return nil, nil, err
	}
	dir, err := w.tempDir()
	if err != nil {
		return nil, nil, err
	}
	name := "stamp-relay-" + filepath.Base(dir)
	if err := w.Helm.register(filepath.Join(dir, name), rendererManifest(name, RelayCommand)); err != nil {
		return nil, nil, err
	}
	h := *w.Helm
	h.Env = h.Env.With("HELM_PLUGINS", dir)
	for i, p := range Plugins(installed) {
		link := filepath.Join(dir, filepath.Base(p.Dir))
		if _, err := os.Lstat(link); err == nil {
			link = fmt.Sprint(link, "-", i)
		}
		// Windows allows links only to some users. The others lose getter plugins, and Helm says so.
		if err := os.Symlink(p.Dir, link); err != nil && os.PathSeparator == '/' {
			return nil, nil, err
		}
	}
	return &h, args.With("post-renderer", name), nil
}
