package main

import (
	"bytes"
	"fmt"
)

// A check tells from a job's output whether it did its work.
type check func(out []byte) error

func verify(out []byte, checks []check) error {
	for _, c := range checks {
		if err := c(out); err != nil {
			return err
		}
	}
	return nil
}

// prints expects the text at least n times.
func prints(n int, text string) check {
	return func(out []byte) error {
		if got := bytes.Count(out, []byte(text)); got < n {
			return fmt.Errorf("printed %q %d times, want at least %d", text, got, n)
		}
		return nil
	}
}

func printsExactly(n int, text string) check {
	return func(out []byte) error {
		if got := bytes.Count(out, []byte(text)); got != n {
			return fmt.Errorf("printed %q %d times, want %d", text, got, n)
		}
		return nil
	}
}

func printsNothing(out []byte) error {
	if len(bytes.TrimSpace(out)) > 0 {
		return fmt.Errorf("printed %.500q, want nothing", out)
	}
	return nil
}

// kindLine starts one line of every object.
const kindLine = "\nkind: "

// editedValue is what the cases that change something change it to. It occurs in no input.
const editedValue = "bench-edited-value"
