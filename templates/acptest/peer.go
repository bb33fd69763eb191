package acptest

import (
	"encoding/json"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/acpgen/acpgen/templates/acp"
	"github.com/acpgen/acpgen/templates/acpjson"
)

// Peer is an agent or a client that sends the messages a test specifies, valid
// or not, one at a time. A step that fails ends the test.
//
// Params and results are generated values, [acpjson.Raw], or anything else that
// works with encoding/json. To discard a payload, pass nil as the target.
type Peer struct {
	// Timeout is how long a step waits for a message. The default is 30 seconds.
	Timeout time.Duration

	tb     testing.TB
	fatalf func(format string, args ...any)
	t      acp.Transport
	inbox  chan *acp.Message
	// unconsumed holds the messages that arrived while a step waited for another.
	unconsumed []*acp.Message
	lastID     int
}

// NewPeer returns a peer for use in the test's own goroutine. It closes t when the
// test ends.
func NewPeer(tb testing.TB, t acp.Transport) *Peer {
	tb.Helper()
	const inboxCapacity = 1 << 16
	p := &Peer{Timeout: 30 * time.Second, tb: tb, fatalf: tb.Fatalf, t: t, inbox: make(chan *acp.Message, inboxCapacity)}
	go func() {
		defer close(p.inbox)
		for line, err := t.Read(); err == nil; line, err = t.Read() {
			if m, err := acp.ParseMessage(line); err == nil { // a Recorder reports malformed lines
				p.inbox <- m.Clone()
			}
		}
	}()
	tb.Cleanup(func() { _ = t.Close() })
	return p
}

// Play runs script in a goroutine, which the test waits for in its cleanup. A step
// that fails closes t.
func Play(tb testing.TB, t acp.Transport, script func(*Peer)) {
	tb.Helper()
	p, done := NewPeer(tb, t), make(chan struct{})
	p.fatalf = func(format string, args ...any) {
		tb.Helper()
		tb.Errorf(format, args...)
		_ = t.Close()
		runtime.Goexit()
	}
	go func() {
		defer close(done)
		script(p)
	}()
	tb.Cleanup(func() { <-done })
}

// Send writes line unmodified.
func (p *Peer) Send(line string) {
	p.tb.Helper()
	if err := p.t.Write([]byte(line + "\n")); err != nil {
		p.fatalf("sending %s: %v", line, err)
	}
}

func (p *Peer) sendMessage(m *acp.Message) {
	p.tb.Helper()
	line := m.Append(nil)
	p.Send(string(line[:len(line)-1]))
}

func (p *Peer) encodePayload(value any) acpjson.Raw {
	p.tb.Helper()
	if value == nil {
		return acpjson.Raw("{}")
	}
	data, err := json.Marshal(value)
	if err != nil {
		p.fatalf("encoding %T: %v", value, err)
	}
	return data
}

func (p *Peer) decodePayload(data acpjson.Raw, target any) {
	p.tb.Helper()
	if target != nil && len(data) > 0 {
		if err := json.Unmarshal(data, target); err != nil {
			p.fatalf("decoding %s: %v", data, err)
		}
	}
}

// waitForMessage returns the oldest message that matches and that no step has consumed.
func (p *Peer) waitForMessage(description string, isMatch func(*acp.Message) bool) *acp.Message {
	p.tb.Helper()
	if i := slices.IndexFunc(p.unconsumed, isMatch); i >= 0 {
		m := p.unconsumed[i]
		p.unconsumed = slices.Delete(p.unconsumed, i, i+1)
		return m
	}
	for timeout := time.After(p.Timeout); ; {
		select {
		case m, ok := <-p.inbox:
			if !ok {
				p.fatalf("the connection ended before %s", description)
			}
			if isMatch(m) {
				return m
			}
			p.unconsumed = append(p.unconsumed, m)
		case <-timeout:
			p.fatalf("timed out after %v waiting for %s", p.Timeout, description)
		}
	}
}

// Notify sends a notification.
func (p *Peer) Notify(method string, params any) {
	p.tb.Helper()
	p.sendMessage(&acp.Message{Method: method, Params: p.encodePayload(params)})
}

// Call sends a request, and does not wait for the response.
func (p *Peer) Call(method string, params any) *Call {
	p.tb.Helper()
	p.lastID++
	c := &Call{ID: acpjson.Raw(strconv.Itoa(p.lastID)), peer: p, method: method}
	p.sendMessage(&acp.Message{ID: c.ID, Method: method, Params: p.encodePayload(params)})
	return c
}

// Expect waits for the next request or notification of a method, and decodes its
// params. Other messages are kept for later steps.
func (p *Peer) Expect(method string, params any) *Request {
	p.tb.Helper()
	m := p.waitForMessage(method, func(m *acp.Message) bool { return m.Method == method })
	p.decodePayload(m.Params, params)
	return &Request{ID: m.ID, peer: p}
}

// Call is a request that a [Peer] has sent.
type Call struct {
	ID acpjson.Raw

	peer   *Peer
	method string
}

func (c *Call) waitForResponse() *acp.Message {
	c.peer.tb.Helper()
	return c.peer.waitForMessage("the response to "+c.method, func(m *acp.Message) bool { return m.IsResponse() && acp.IDKey(m.ID) == acp.IDKey(c.ID) })
}

// Result waits for the response, which must be a success, and decodes it.
func (c *Call) Result(result any) {
	c.peer.tb.Helper()
	m := c.waitForResponse()
	if m.Error != nil {
		c.peer.fatalf("%s failed: %v", c.method, m.Error)
	}
	c.peer.decodePayload(m.Result, result)
}

// Failure waits for the response, which must be an error.
func (c *Call) Failure() *acp.Error {
	c.peer.tb.Helper()
	m := c.waitForResponse()
	if m.Error == nil {
		c.peer.fatalf("%s succeeded with %s", c.method, m.Result)
	}
	return m.Error
}

// Request is a request or notification that a [Peer] has received. A notification
// has no ID, and must not be answered.
type Request struct {
	ID acpjson.Raw

	peer *Peer
}

// Reply sends a response with result.
func (r *Request) Reply(result any) {
	r.peer.tb.Helper()
	r.peer.sendMessage(&acp.Message{ID: r.ID, Result: r.peer.encodePayload(result)})
}

// Fail sends an error response with err.
func (r *Request) Fail(err error) {
	r.peer.tb.Helper()
	r.peer.sendMessage(&acp.Message{ID: r.ID, Error: acp.AsError(err)})
}
