package testutil

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// NewDisconnectableClient returns an HTTP client, and a function that closes its connections and fails later dials.
func NewDisconnectableClient() (client *http.Client, disconnect func()) {
	var mu sync.Mutex
	var sockets []net.Conn
	var isDisconnected atomic.Bool
	dialConnection := func(ctx context.Context, network, address string) (net.Conn, error) {
		mu.Lock()
		defer mu.Unlock()
		if isDisconnected.Load() {
			return nil, net.ErrClosed
		}
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		sockets = append(sockets, conn)
		return disconnectableConn{conn, &isDisconnected}, nil
	}
	return &http.Client{Transport: &http.Transport{DialContext: dialConnection}}, func() {
		mu.Lock()
		defer mu.Unlock()
		isDisconnected.Store(true)
		for _, conn := range sockets {
			_ = conn.Close() // conn may be closed already
		}
	}
}

// disconnectableConn makes the disconnection atomic. The sockets close one at a time, and
// a client that detected the first failure could otherwise still send on another.
type disconnectableConn struct {
	net.Conn
	isDisconnected *atomic.Bool
}

func (c disconnectableConn) Write(data []byte) (int, error) {
	if c.isDisconnected.Load() {
		return 0, net.ErrClosed
	}
	return c.Conn.Write(data)
}
