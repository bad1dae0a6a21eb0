//go:build !linux && !darwin && !windows

package process

import "errors"

// Read describes the process with this id.
func Read(int) (Process, error) { return Process{}, errors.ErrUnsupported }

func children(int) []int { return nil }
