package remote

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
)

// batchConn coalesces frames, which the WebSocket library writes individually. Its Write
// never blocks, because the library closes a connection whose control frame waits for
// five seconds, however long StallTimeout is. On a nil *batchConn, startBuffering and
// flushBuffer do nothing.
type batchConn struct {
	net.Conn
	stallTimeout time.Duration
	// isLingering defers closing to finishClose. Closing a TCP socket discards the data
	// that a slow client has not received, as soon as the client sends a ping.
	isLingering atomic.Bool

	writeMutex  sync.Mutex // held while writing to Conn; guards spareBuffer
	spareBuffer []byte

	mu          sync.Mutex
	isBuffering bool
	buffer      []byte
}

func (c *batchConn) startBuffering() {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.isBuffering = true
	}
}

func (c *batchConn) flushBuffer() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	c.isBuffering = false
	c.mu.Unlock()
	return c.writeBuffer()
}

func (c *batchConn) writeBuffer() error {
	c.writeMutex.Lock()
	defer c.writeMutex.Unlock()
	c.mu.Lock()
	data := c.buffer
	c.buffer, c.spareBuffer = c.spareBuffer, nil
	c.mu.Unlock()
	for chunk := range slices.Chunk(data, chunkSize) {
		_ = c.SetWriteDeadline(time.Now().Add(c.stallTimeout)) // on error, Conn.Write also fails
		if _, err := c.Conn.Write(chunk); err != nil {
			_ = c.Conn.Close() // a partial frame has corrupted the stream
			return err
		}
	}
	if cap(data) <= acp.DefaultQueueSize {
		c.spareBuffer = data[:0]
	}
	return nil
}

func (c *batchConn) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.isBuffering:
	case len(c.buffer) == 0: // a control frame
		go c.writeBuffer() //nolint:errcheck // a failure closes Conn
	case len(c.buffer) > 2*acp.DefaultMaxMessageSize:
		return 0, errors.New("the client sends pings without reading the pongs")
	}
	c.buffer = append(c.buffer, data...)
	return len(data), nil
}

func (c *batchConn) Close() error {
	if c.isLingering.Load() {
		return c.SetReadDeadline(time.Now()) // interrupts the library's read
	}
	timer := time.AfterFunc(time.Second, func() { _ = c.Conn.Close() })
	defer timer.Stop()
	_ = c.flushBuffer() // the close frame is best effort
	return c.Conn.Close()
}

// finishClose closes a lingering connection after the client closes it, after stallTimeout, or
// when ctx ends.
func (c *batchConn) finishClose(ctx context.Context) {
	defer c.Conn.Close()
	defer context.AfterFunc(ctx, func() { _ = c.Conn.Close() })()
	if !c.isLingering.Load() || c.flushBuffer() != nil {
		return
	}
	if halfCloser, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		_ = halfCloser.CloseWrite() // some clients wait for the server to close first
	}
	_ = c.SetReadDeadline(time.Now().Add(c.stallTimeout))
	_, _ = io.Copy(io.Discard, c.Conn) // every result ends the wait
}
