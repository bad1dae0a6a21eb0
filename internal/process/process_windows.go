package process

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// Read describes the process with this id.
func Read(id int) (Process, error) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id))
	if err != nil {
		return Process{}, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()

	var basics windows.PROCESS_BASIC_INFORMATION
	err = windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basics), uint32(unsafe.Sizeof(basics)), nil)
	if err != nil {
		return Process{}, err
	}
	var line struct {
		header windows.NTUnicodeString
		text   [windows.MAX_LONG_PATH]uint16
	}
	err = windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation, unsafe.Pointer(&line), uint32(unsafe.Sizeof(line)), nil)
	if err != nil {
		return Process{}, err
	}
	args, err := windows.DecomposeCommandLine(windows.UTF16ToString(line.text[:]))
	if err != nil {
		return Process{}, err
	}
	var path [windows.MAX_LONG_PATH]uint16
	size := uint32(len(path))
	err = windows.QueryFullProcessImageName(handle, 0, &path[0], &size)
	p := Process{ID: id, ParentID: int(basics.InheritedFromUniqueProcessId), Path: windows.UTF16ToString(path[:]), Args: args}
	return p, err
}

// children finds none: Windows reuses the id of a parent that has ended, so a stranger could pass for a child.
func children(int) []int { return nil }
