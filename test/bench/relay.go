package main

import (
	"bytes"
	"io"
	"net"
	"sync"
	"time"
)

// startRelay forwards connections from a loopback port to the target, as a
// network with this round-trip time would. Closing the listener stops it.
func startRelay(target string, roundTrip time.Duration) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, target, roundTrip)
		}
	}()
	return listener, nil
}

func relay(client net.Conn, target string, roundTrip time.Duration) {
	defer client.Close()
	// TCP's own handshake takes one round trip.
	time.Sleep(roundTrip)
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	connect(client, server, roundTrip)
}

// connect passes bytes both ways until either side closes.
func connect(client, server net.Conn, roundTrip time.Duration) {
	var directions sync.WaitGroup
	directions.Go(func() { copyLate(server, client, roundTrip/2) })
	directions.Go(func() { copyLate(client, server, roundTrip/2) })
	directions.Wait()
}

type packet struct {
	data []byte
	due  time.Time
}

// copyLate delivers each byte that long after it was sent, and then closes the
// destination. It reads on meanwhile, so the delays of successive packets overlap.
func copyLate(to io.WriteCloser, from io.Reader, delay time.Duration) {
	inFlight := make(chan packet, 4096)
	go func() {
		defer close(inFlight)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			if n > 0 {
				inFlight <- packet{data: bytes.Clone(buffer[:n]), due: time.Now().Add(delay)}
			}
			if err != nil {
				return
			}
		}
	}()

	defer to.Close()
	for p := range inFlight {
		time.Sleep(time.Until(p.due))
		// If the destination has gone, the other direction ends the connection.
		_, _ = to.Write(p.data)
	}
}
