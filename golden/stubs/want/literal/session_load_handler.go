package main

import (
	"context"

	"example.com/m/generated/acp"
	"example.com/m/generated/acpv1"
)

// handleSessionLoad handles the request "session/load".
//
// Loads an existing session to resume a previous conversation.
//
// Setting it advertises [acpv1.AgentCapLoadSession].
//
// It is a stub, and nothing uses or advertises it yet. Once it works, set it as
// SessionLoad of the acpv1.Agent in main.go.
func handleSessionLoad(ctx context.Context, peer *acpv1.ClientConn, req *acpv1.LoadSessionRequest) (*acpv1.LoadSessionResponse, error) {
	// TODO: implement "session/load".
	return nil, acp.ErrMethodNotFound
}

// This only has the compiler check the signature.
var _ = acpv1.Agent{SessionLoad: handleSessionLoad}
