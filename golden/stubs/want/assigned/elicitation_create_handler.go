package assigned

import (
	"context"

	"example.com/m/generated/acp"
	"example.com/m/generated/acpv2"
)

// handleElicitationCreate handles the request "elicitation/create".
//
// Requests structured user input via a form or URL.
//
// It is a stub, and nothing uses or advertises it yet. Once it works, set it as
// ElicitationCreate of the acpv2.Client in client.go.
func handleElicitationCreate(ctx context.Context, peer *acpv2.AgentConn, req *acpv2.CreateElicitationRequest) (*acpv2.CreateElicitationResponse, error) {
	// TODO: implement "elicitation/create".
	return nil, acp.ErrMethodNotFound
}

// This only has the compiler check the signature.
var _ = acpv2.Client{ElicitationCreate: handleElicitationCreate}
