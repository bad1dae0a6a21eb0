package main

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

// The clock in a synctest bubble is simulated, so the time is exact on any machine.
func TestRequestsInFlightShareOneRoundTrip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, clientSide := net.Pipe()
		defer client.Close()
		echo, serverSide := net.Pipe()
		go connect(clientSide, serverSide, addedRoundTrip)
		go func() { _, _ = io.Copy(echo, echo) }()

		start := time.Now()
		for _, request := range []string{"one ", "two ", "three"} {
			if _, err := io.WriteString(client, request); err != nil {
				t.Fatal(err)
			}
		}
		const want = "one two three"
		got := make([]byte, len(want))
		if _, err := io.ReadFull(client, got); err != nil {
			t.Fatal(err)
		}
		if elapsed := time.Since(start); string(got) != want || elapsed != addedRoundTrip {
			t.Errorf("got %q after %s, want %q after %s", got, elapsed, want, addedRoundTrip)
		}
	})
}
