package helm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// The kinds of [Failure] that callers tell apart, with errors.Is.
var (
	// ErrNoRelease means that the release, or that revision of it, does not exist.
	ErrNoRelease = errors.New("release not found")
	// ErrUnresolvable means that the chart rendered, but that the cluster does
	// not know the kind of an object, or that the object is someone else's.
	ErrUnresolvable = errors.New("the cluster refuses a rendered object")
)

// Failure is what helm said when it failed, less the user's values.
type Failure struct {
	Command string
	Message string
	kind    error
}

func (f *Failure) Error() string { return "helm " + f.Command + ": " + f.Message }

func (f *Failure) Unwrap() error { return f.kind }

func newFailure(line args.Line, stderr string, exit ExitError) *Failure {
	return &Failure{Command: line.Command(), Message: explanation(line, stderr, exit), kind: classify(stderr)}
}

func classify(stderr string) error {
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(stderr), phrase) }
	unresolvable := []string{"no matches for kind", "unable to build kubernetes objects", "unable to continue with"}
	switch {
	case says("release: not found"):
		return ErrNoRelease
	case slices.ContainsFunc(unresolvable, says):
		return ErrUnresolvable
	}
	return nil
}

// explanation is what a program said, less the values that it quoted.
func explanation(line args.Line, stderr string, exit ExitError) string {
	message, _, _ := strings.Cut(stderr, "\n\nUse --debug flag")
	message = strings.TrimPrefix(strings.TrimSpace(message), "Error: ")
	if message == "" {
		return fmt.Sprintf("exit code %d", exit.Code)
	}
	return withoutValues(line, message)
}
