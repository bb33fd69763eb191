package conformance

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
)

// connection sends and receives lines for a single goroutine, with every wait bounded.
type connection struct {
	ctx       context.Context
	transport acp.Transport
	// onLine is called, by waitUntil, for each received line.
	onLine func(line []byte)

	incoming, outgoing chan []byte
	readErr            error // set before incoming is closed
	// closed stops the reader, and flushed is closed by the writer when it returns.
	closed, flushed chan struct{}
	// err is why no more lines can be received, or nil.
	err            error
	isOutputClosed bool
}

var (
	errTimeout      = errors.New("timeout")
	errWriteStalled = errors.New("the peer does not read its input")
)

const (
	// noTimeout makes waitUntil wait until the connection or its context ends.
	noTimeout = time.Duration(1<<63 - 1)
	// gracePeriod bounds the wait for a message that is expected immediately, or may never arrive.
	gracePeriod = 2 * time.Second
	// writeTimeout is how long a full output queue may make no progress.
	writeTimeout = time.Minute
)

func newConnection(ctx context.Context, transport acp.Transport, onLine func([]byte)) *connection {
	const outputQueueLength = 256
	c := &connection{
		ctx: ctx, transport: transport, onLine: onLine,
		incoming: make(chan []byte), outgoing: make(chan []byte, outputQueueLength),
		closed: make(chan struct{}), flushed: make(chan struct{}),
	}
	go c.readLines()
	go c.writeLines()
	return c
}

func (c *connection) readLines() {
	defer close(c.incoming)
	for {
		line, err := c.transport.Read()
		if err != nil {
			c.readErr = err
			return
		}
		select {
		case c.incoming <- bytes.Clone(line):
		case <-c.closed:
			return
		}
	}
}

// writeLines discards its input after a write error. The reader reports the cause.
func (c *connection) writeLines() {
	defer close(c.flushed)
	var err error
	for lines := range c.outgoing {
		if err == nil {
			err = c.transport.Write(lines)
		}
	}
	_ = acp.CloseWrite(c.transport)
}

// writeLine queues lines, each of which ends with a newline.
func (c *connection) writeLine(lines []byte) {
	if c.isOutputClosed || c.err != nil {
		return
	}
	select {
	case c.outgoing <- lines:
	case <-c.ctx.Done():
	case <-time.After(writeTimeout):
		c.err = errWriteStalled
	}
}

// waitUntil processes received lines until isDone returns true. Otherwise it returns
// errTimeout, or why the connection or its context ended.
func (c *connection) waitUntil(timeout time.Duration, isDone func() bool) error {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	for !isDone() {
		if c.err != nil {
			return c.err
		}
		select {
		case line, isOpen := <-c.incoming:
			if isOpen {
				c.onLine(line)
			} else {
				c.err = c.readErr
			}
		case <-timer.C:
			return errTimeout
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
	return nil
}

// processLines handles the lines that arrive within duration, or until the connection ends.
func (c *connection) processLines(duration time.Duration) error {
	return c.waitUntil(duration, func() bool { return false })
}

// closeOutput signals the end of input to the peer, after the queued lines.
func (c *connection) closeOutput() {
	if !c.isOutputClosed {
		c.isOutputClosed = true
		close(c.outgoing)
	}
}

// closeTransport gives the queued lines a grace period to be written. Call it once.
func (c *connection) closeTransport() {
	c.closeOutput()
	select {
	case <-c.flushed:
	case <-time.After(gracePeriod):
	}
	close(c.closed)
	_ = c.transport.Close() // the peer may have closed it first
}
