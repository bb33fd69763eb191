package acp

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
)

// agentTransport is the transport of one agent behind a router.
type agentTransport struct {
	router        *router
	agent         Agent
	input         chan []byte
	readsDirectly bool // input is closed, so reads go to the underlying transport
	isDeselected  atomic.Bool
	closed        chan struct{}
	closeOnce     sync.Once
}

func (at *agentTransport) deliverLine(line []byte) {
	select {
	case at.input <- bytes.Clone(line):
	case <-at.closed:
	case <-at.router.done:
	}
}

func (at *agentTransport) Read() ([]byte, error) {
	if !at.readsDirectly {
		select {
		case line, ok := <-at.input:
			if at.readsDirectly = !ok; ok {
				return line, nil
			}
		case <-at.closed:
			return nil, io.ErrClosedPipe
		}
	}
	switch {
	case at.isDeselected.Load():
		return nil, io.EOF
	case at.router.readErr != nil:
		return nil, at.router.readErr
	}
	return at.router.transport.Read()
}

func (at *agentTransport) Write(lines []byte) error {
	r := at.router
	r.writeMu.Lock()
	defer r.writeMu.Unlock()
	if r.isSuperseded(at) {
		return nil
	}
	defer r.findInitializeResponse(at, lines)
	return r.transport.Write(lines)
}

// tryWrite needs no lock, because only the selected agent still writes.
func (at *agentTransport) tryWrite(lines []byte) int {
	if at.router.selected.Load() != at {
		return 0
	}
	return tryWrite(at.router.transport, lines)
}

// Close closes the underlying transport only if this agent is selected. Otherwise Serve
// closes it.
func (at *agentTransport) Close() error {
	at.closeOnce.Do(func() { close(at.closed) })
	if at.router.selected.Load() == at {
		return at.router.transport.Close()
	}
	return nil
}
