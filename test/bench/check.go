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

func printsNothing(out []byte) error {
	if len(bytes.TrimSpace(out)) > 0 {
		return fmt.Errorf("printed %.500q, want nothing", out)
	}
	return nil
}

// kindLine starts one line of every object.
const kindLine = "\nkind: "

func countObjects(stream []byte) int { return bytes.Count(stream, []byte(kindLine)) }

// The stamps that every suite adds. Their values occur in no input.
const (
	labelKey, labelValue           = "bench-team", "bench-label-value"
	annotationKey, annotationValue = "bench-commit", "bench-annotation-value"

	stampFile = "labels: {" + labelKey + ": " + labelValue + "}\nannotations: {" + annotationKey + ": " + annotationValue + "}\n"
)

var stampEnv = []string{
	"HELM_STAMP_ADD_LABEL_BENCH=" + labelKey + "=" + labelValue,
	"HELM_STAMP_ADD_ANNOTATION_BENCH=" + annotationKey + "=" + annotationValue,
}

// stamped expects both stamps on that many objects.
func stamped(objects int) []check {
	return []check{prints(objects, labelValue), prints(objects, annotationValue)}
}
