package process

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Read describes the process with this id.
func Read(id int) (Process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil {
		return Process{}, err
	}
	// The count of arguments, then strings that end in NUL: the path, padding, the arguments, the environment.
	raw, err := unix.SysctlRaw("kern.procargs2", id)
	if err != nil || len(raw) < 4 {
		return Process{}, errors.Join(errors.ErrUnsupported, err)
	}
	count := int(binary.NativeEndian.Uint32(raw))
	path, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count = min(count, len(words))
	env := words[count:]
	if end := slices.Index(env, ""); end >= 0 {
		env = env[:end]
	}
	return Process{ID: id, ParentID: int(info.Eproc.Ppid), Path: path, Args: words[:count], Env: env}, nil
}

func children(id int) []int {
	var ids []int
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, info := range all {
		if int(info.Eproc.Ppid) == id {
			ids = append(ids, int(info.Proc.P_pid))
		}
	}
	return ids
}
