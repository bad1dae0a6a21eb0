package task

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestPanicBecomesAnError(t *testing.T) {
	_, err := Start(func() (int, error) { panic("boom") })()
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Fatalf("got %v", err)
	}
}

func TestStopWaitsForTheJob(t *testing.T) {
	ended := false
	job := Guess(t.Context(), func(ctx context.Context) (int, error) {
		<-ctx.Done()
		ended = true
		return 0, nil
	})
	job.Stop()
	if !ended {
		t.Fatal("Stop returned before the job ended")
	}
}

func TestInterruptibly(t *testing.T) {
	stopped := errors.New("stopped")
	ctx, stop := context.WithCancelCause(t.Context())
	_, err := Interruptibly(ctx, func() (int, error) {
		stop(stopped)
		<-t.Context().Done()
		return 0, nil
	})
	if !errors.Is(err, stopped) {
		t.Fatalf("got %v", err)
	}
}
