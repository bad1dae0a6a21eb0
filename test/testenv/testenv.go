// Package testenv gives tests and the benchmark the real programs that
// helm-stamp works with, cut off from the user's own configuration.
//
// Functions that take a T skip or fail the test. Each rests on one that returns
// an error, which is what the benchmark calls.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// T is the part of testing.TB that this package needs.
type T interface {
	Helper()
	Skipf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// ErrMissing marks a program that is not installed.
var ErrMissing = errors.New("not installed; scripts/test gets it")

// check ends the test on an error. A missing program is a skip, except under CI.
func check(t T, err error) {
	t.Helper()
	switch {
	case errors.Is(err, ErrMissing) && os.Getenv("CI") == "":
		t.Skipf("%v", err)
	case err != nil:
		t.Fatalf("%v", err)
	}
}

// Main runs the tests and cleans up. Call it as os.Exit(testenv.Main(m)).
func Main(m interface{ Run() int }) int {
	defer Cleanup()
	return m.Run()
}

var cleanups struct {
	sync.Mutex
	funcs []func()
}

func onCleanup(f func()) {
	cleanups.Lock()
	defer cleanups.Unlock()
	cleanups.funcs = append(cleanups.funcs, f)
}

// Cleanup stops the servers and removes the files that this package made.
// The package can't be used afterwards.
func Cleanup() {
	cleanups.Lock()
	defer cleanups.Unlock()
	for _, f := range slices.Backward(cleanups.funcs) {
		f()
	}
	cleanups.funcs = nil
}

// TempDir makes a folder that lasts until Cleanup.
func TempDir() (string, error) {
	dir, err := os.MkdirTemp("", "helm-stamp-testenv-")
	if err != nil {
		return "", err
	}
	onCleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			fmt.Fprintln(os.Stderr, "testenv:", err)
		}
	})
	return dir, nil
}

// Read at start-up, because a test may change the working folder.
var startDir, errStartDir = os.Getwd()

// Root returns the repository's top folder.
func Root() (string, error) {
	if errStartDir != nil {
		return "", errStartDir
	}
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "plugin.yaml")); err == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("no plugin.yaml in or above %s", startDir)
}
