package adapter

import (
	"bytes"
	"errors"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpjson"
)

// If both peers have one version, the bridge forwards messages unchanged. It only tracks
// the client's requests, so that it can fail the pending ones if the agent exits.

func (b *bridge) relayClientLine(line []byte) {
	if message, err := acp.ParseMessage(line); err == nil && message.IsRequest() {
		b.client.acceptCall(&message)
	}
	_ = b.agent.outbox.PutLine(line) // monitorAgentWrites handles a write error
}

func (b *bridge) relayAgentLine(line []byte) {
	if len(b.client.incoming) > 0 {
		if request := b.client.incoming[acp.IDKey(getResponseID(line))]; request != nil {
			request.markRequestAnswered()
		}
	}
	_ = b.client.outbox.PutLine(line) // Bridge handles a write error
}

// getResponseID returns nil if line is not a response.
func getResponseID(line []byte) acpjson.Raw {
	// Matching the usual prefix of a notification avoids parsing each update.
	if bytes.HasPrefix(line, []byte(`{"jsonrpc":"2.0","method":`)) {
		return nil
	}
	message, err := acp.ParseMessage(line)
	if malformed, ok := errors.AsType[*acp.MalformedError](err); ok {
		return malformed.ID
	}
	if !message.IsResponse() {
		return nil
	}
	return message.ID
}
