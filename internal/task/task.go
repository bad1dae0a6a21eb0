// Package task runs work in the background, and turns a panic into an error.
// Go ends a program that panics with exit code 2, on which helmfile deploys.
package task

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
)

// Recover stores a panic in err. Call it with defer, at the top of a goroutine.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
	}
}

// Start runs work now, and returns a function that waits for its result.
func Start[T any](work func() (T, error)) (wait func() (T, error)) {
	wait = sync.OnceValues(func() (result T, err error) {
		defer Recover(&err)
		return work()
	})
	go func() { _, _ = wait() }()
	return wait
}

// Job is work that was started on a guess, and may turn out not to be needed.
type Job[T any] struct {
	// Wait returns the result.
	Wait   func() (T, error)
	cancel context.CancelFunc
}

// Guess starts a job. The caller must stop it.
func Guess[T any](ctx context.Context, work func(context.Context) (T, error)) *Job[T] {
	ctx, cancel := context.WithCancel(ctx)
	wait := Start(func() (T, error) { return work(ctx) })
	return &Job[T]{Wait: wait, cancel: cancel}
}

// Stop ends the job and waits for it, so that its files can be removed. A nil job is ignored.
func (j *Job[T]) Stop() {
	if j != nil {
		j.cancel()
		_, _ = j.Wait()
	}
}

// Interruptibly returns the result of work, or the cause of ctx if that ends
// first. It is for reads and writes that nothing else can interrupt.
func Interruptibly[T any](ctx context.Context, work func() (T, error)) (T, error) {
	done := make(chan struct{})
	wait := Start(func() (T, error) {
		defer close(done)
		return work()
	})
	select {
	case <-done:
		return wait()
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
