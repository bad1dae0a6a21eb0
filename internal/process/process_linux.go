package process

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Read describes the process with this id.
func Read(id int) (Process, error) {
	dir := filepath.Join("/proc", strconv.Itoa(id))
	parentID, err := parentOf(dir)
	if err != nil {
		return Process{}, err
	}
	path, pathErr := os.Readlink(filepath.Join(dir, "exe"))
	args, argsErr := readList(filepath.Join(dir, "cmdline"))
	env, envErr := readList(filepath.Join(dir, "environ"))
	p := Process{ID: id, ParentID: parentID, Path: path, Args: args, Env: env}
	return p, errors.Join(pathErr, argsErr, envErr)
}

func readList(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if len(text) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00"), err
}

func parentOf(dir string) (int, error) {
	status, err := os.ReadFile(filepath.Join(dir, "status"))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
	number, _, _ := strings.Cut(rest, "\n")
	return strconv.Atoi(number)
}

func children(id int) []int {
	var ids []int
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		parentID, err := parentOf(dir)
		if err == nil && parentID == id {
			child, _ := strconv.Atoi(filepath.Base(dir))
			ids = append(ids, child)
		}
	}
	return ids
}

// DieWithUs has the system kill cmd when the calling thread ends.
func DieWithUs(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
