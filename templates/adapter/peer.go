package adapter

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/generated/convert"
)

// peer is the bridge's connection to the client or the agent.
type peer struct {
	bridge        *bridge
	side          acp.Side
	transport     acp.Transport
	outbox        *acp.Outbox
	bufferedLines [][]byte // messages that preceded its initialize response

	burst        acp.Burst
	updateMethod *acp.Method // set once burst has cached the envelope of session/update
	updateCall   call        // reused for each update, which no handler retains

	protocol *acp.Protocol
	methods  map[convert.Call]*acp.Method
	// initializePayload points to the params or result of initialize that it sent.
	initializePayload acpjson.Encoder
	initializeJSON    acpjson.Raw // initializePayload as JSON, for capabilities that the bindings lack

	// outgoing holds the pending requests to the peer, and incoming those from it.
	outgoing                    map[int64]*outgoingRequest
	lastID                      int64
	incoming                    map[string]*call
	incomingCount               int // above len(incoming) if the peer reuses an id
	incomingBytes               int
	disconnectError             *acp.Error // set once the peer cannot respond
	receivedCount               int        // the number of received messages
	sentBytes, queuedReplyBytes int        // in total, and caused by the peer since it was last throttled
}

func newPeer(b *bridge, t acp.Transport, side acp.Side) *peer {
	return &peer{bridge: b, side: side, transport: t, outbox: acp.NewOutbox(t, b.opts.QueueSize), outgoing: map[int64]*outgoingRequest{}, incoming: map[string]*call{}}
}

func (p *peer) setVersion(version int) {
	if p.protocol = acpv2.Protocol(); version == acpv1.Version {
		p.protocol = acpv1.Protocol()
	}
	p.methods = map[convert.Call]*acp.Method{}
	for i, m := range p.protocol.Methods {
		if m.Side == p.side {
			p.methods[p.newCallKey(m.Name, !m.Notification)] = &p.protocol.Methods[i]
		}
	}
}

func (p *peer) newCallKey(method string, isRequest bool) convert.Call {
	return convert.Call{Method: method, ToAgent: p.side == acp.SideAgent, IsRequest: isRequest}
}

func (p *peer) getOtherPeer() *peer {
	if p == p.bridge.client {
		return p.bridge.agent
	}
	return p.bridge.client
}

func (p *peer) readLine() ([]byte, error) {
	if len(p.bufferedLines) == 0 {
		return p.transport.Read()
	}
	line := p.bufferedLines[0]
	p.bufferedLines = p.bufferedLines[1:]
	return line, nil
}

// trackReplyBytes runs handle for a message of p. It reports whether the messages
// of p have caused QueueSize bytes of output to p.
func (p *peer) trackReplyBytes(handle func()) bool {
	initialSentBytes := p.sentBytes
	handle()
	if p.queuedReplyBytes += p.sentBytes - initialSentBytes; p.queuedReplyBytes < p.bridge.opts.QueueSize {
		return false
	}
	p.queuedReplyBytes = 0
	return true
}

// enqueueMessage ignores a write error, which Bridge and monitorAgentWrites handle.
func (p *peer) enqueueMessage(m *acp.Message) {
	const envelopeSize = 64
	p.sentBytes += envelopeSize + len(m.ID) + len(m.Params) + len(m.Result)
	_ = p.outbox.Put(m)
}

// enqueuePayload enqueues a call, or a result if method is empty. It returns an error if
// the payload cannot be encoded or exceeds MaxMessageSize.
func (p *peer) enqueuePayload(id acpjson.Raw, method string, payload acpjson.Encoder) *acp.Error {
	size, err := p.outbox.PutPayload(id, method, payload, p.bridge.opts.MaxMessageSize)
	if p.sentBytes += size; err != nil && !errors.Is(err, acp.ErrClosed) {
		return acp.AsError(err)
	}
	return nil
}

// supportsMethod reports whether the peer has advertised a request.
func (p *peer) supportsMethod(method string) bool {
	m := p.methods[p.newCallKey(method, true)]
	return m != nil && (m.Capability == "" || p.hasCapability(m.Capability))
}

func (p *peer) hasCapability[C ~string](capability C) bool {
	return p.protocol.Advertises(p.initializePayload, string(capability))
}

// findMethod returns the method of either side in the peer's version, or nil.
func (p *peer) findMethod(name string) *acp.Method {
	return findItem(p.protocol.Methods, func(method acp.Method) bool { return method.Name == name })
}

// findItem returns a pointer to the first matching item, or nil.
func findItem[T any](items []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return &items[i]
	}
	return nil
}

// checkCapabilities returns an error if a request needs a capability that the peer has not
// advertised.
func (p *peer) checkCapabilities(method string, params acpjson.Encoder) *acp.Error {
	if p.bridge.opts.IgnoreCapabilities {
		return nil
	}
	if m := p.methods[p.newCallKey(method, true)]; m != nil && !p.supportsMethod(method) {
		return acp.Errorf(acp.CodeMethodNotFound, "%v", &acp.CapabilityError{Method: method, Capability: m.Capability})
	}
	if missingCapability, _ := p.protocol.FilterByCapabilities(p.initializePayload, params); missingCapability != "" {
		return newInvalidParamsError(&acp.CapabilityError{Method: method, Capability: missingCapability})
	}
	return nil
}

// filterPayload removes from a notification or result the items that need a capability
// that the peer lacks. It returns false if the whole payload requires such a capability.
func (p *peer) filterPayload(payload acpjson.Encoder) bool {
	if p.bridge.opts.IgnoreCapabilities {
		return true
	}
	missingCapability, isRejected := p.protocol.FilterByCapabilities(p.initializePayload, payload)
	if missingCapability != "" {
		p.bridge.converter.Lose(convert.LossNotAdvertised, missingCapability)
	}
	return !isRejected
}

func (p *peer) sendNotification(method string, params acpjson.Encoder) {
	if !p.filterPayload(params) {
		return
	}
	if failure := p.enqueuePayload(nil, method, params); failure != nil {
		p.bridge.converter.Lose(convert.LossInvalidMessage, failure.Message)
	}
}

// handleLine handles one message from the peer.
func (p *peer) handleLine(line []byte) {
	if update := p.updateMethod; update != nil {
		if text, params := p.burst.Decode(line, update.NewParams); params != nil {
			p.updateCall = call{from: p, method: update.Name, params: text, decoded: params, size: len(text)}
			p.bridge.dispatchCall(&p.updateCall, line)
			p.updateCall = call{}
			return
		}
	}
	m, err := acp.ParseMessage(line)
	if m.Method == acpv2.MethodSessionUpdate && p.side == acp.SideAgent && p.burst.Note(line, &m) {
		p.updateMethod, p.burst.Protocol = p.findMethod(m.Method), p.protocol
	}
	if malformed, ok := errors.AsType[*acp.MalformedError](err); ok {
		p.bridge.opts.OnDrop(acp.Drop{Inbound: true, Whole: true, Err: err})
		if malformed.Reply != nil {
			p.enqueueMessage(malformed.Reply)
		}
		m = acp.Message{ID: malformed.ID, Error: acp.AsError(err)}
	}
	if !m.IsResponse() {
		p.bridge.dispatchCall(p.acceptCall(&m), line)
	} else if outgoing := p.findOutgoingRequest(m.ID); outgoing != nil {
		p.completeRequest(outgoing, m.Result, m.Error)
	}
}

// failIncomingRequests fails the peer's requests.
func (p *peer) failIncomingRequests(reason *acp.Error) {
	for _, id := range slices.Sorted(maps.Keys(p.incoming)) {
		p.incoming[id].sendError(reason)
	}
}

// flushOutbox rejects further messages and waits until the accepted messages are written.
func (p *peer) flushOutbox(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return p.outbox.Close(ctx)
}

// closeTransport ends an agent whose output is no longer read, so its errors have
// no effect.
func (p *peer) closeTransport() {
	_ = p.flushOutbox(context.Background(), p.bridge.opts.Grace)
	_ = p.transport.Close()
}
