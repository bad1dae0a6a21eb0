package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// server is a child process that runs until it is stopped.
type server struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

func startServer(dir, program string, args ...string) (*server, error) {
	log, err := os.Create(filepath.Join(dir, filepath.Base(program)+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	s := &server{cmd: exec.Command(program, args...), log: log.Name(), exited: make(chan struct{})}
	s.cmd.Dir, s.cmd.Env = dir, []string{"HOME=" + dir, "ETCD_UNSUPPORTED_ARCH=" + runtime.GOARCH}
	s.cmd.Stdout, s.cmd.Stderr = log, log
	dieWithParent(s.cmd)

	started := make(chan error)
	go func() {
		defer close(s.exited)
		// The kernel's "parent" is the thread that forked, so that must stay alive.
		runtime.LockOSThread()
		err := s.cmd.Start()
		started <- err
		if err == nil {
			_ = s.cmd.Wait() // failure reports ProcessState
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	onCleanup(s.stop)
	return s, nil
}

func (s *server) stop() {
	_ = s.cmd.Process.Kill() // fails only if it has exited
	<-s.exited
}

// failure describes a server that has exited, with the end of its log.
func (s *server) failure() error {
	log, err := os.ReadFile(s.log)
	if err != nil {
		return err
	}
	return fmt.Errorf("%s: %v\n%s", s.cmd.Path, s.cmd.ProcessState, log[max(0, len(log)-2000):])
}

// freePorts returns n different loopback ports that were free a moment ago.
func freePorts(n int) ([]int, error) {
	if n == 0 {
		return nil, nil
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	others, err := freePorts(n - 1)
	return append(others, listener.Addr().(*net.TCPAddr).Port), err
}
