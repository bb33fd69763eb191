package acpmcp

import (
	"context"
	"encoding/json"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/acpgen/acpgen/generated/acpcodec"
	"github.com/acpgen/acpgen/generated/acpjson"
)

const methodCancelled = "notifications/cancelled"

// cancellation is the params of methodCancelled.
type cancellation struct {
	RequestID any `json:"requestId"` // a string or a number
}

func decodeParams(params json.RawMessage) (acpjson.Object, error) {
	if len(params) == 0 || acpjson.Raw(params).Kind() == 'n' {
		return nil, nil
	}
	return acpcodec.UnmarshalWith(params, acpcodec.ReadObject[acpjson.Object])
}

func encodeParams(params acpjson.Object) (json.RawMessage, error) {
	if params == nil {
		return nil, nil
	}
	return acpjson.Marshal((*object)(&params))
}

type object acpjson.Object

func (o *object) EncodeJSON(w *acpcodec.Writer) { acpcodec.WriteObject((*acpjson.Object)(o), w) }

// inbox is an [mcp.Connection] without Write.
type inbox struct {
	messages chan jsonrpc.Message
	// lifetime ends with Close, or with the context of newInbox.
	lifetime    context.Context
	endLifetime context.CancelFunc
}

func newInbox(ctx context.Context) *inbox {
	lifetime, endLifetime := context.WithCancel(ctx)
	return &inbox{make(chan jsonrpc.Message), lifetime, endLifetime}
}

// putMessage blocks until the SDK reads m. The SDK's read loop does not wait for
// handlers.
func (in *inbox) putMessage(m jsonrpc.Message) {
	select {
	case in.messages <- m:
	case <-in.lifetime.Done():
	}
}

func (in *inbox) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case m := <-in.messages:
		return m, nil
	case <-in.lifetime.Done():
		return nil, io.EOF
	}
}

func (in *inbox) SessionID() string { return "" }
func (in *inbox) Close() error      { in.endLifetime(); return nil }
