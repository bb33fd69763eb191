package several

import (
	"context"

	acppkg "example.com/m/generated/acp"
	"example.com/m/generated/acpv2"
)

// handleAuthStatus2 handles the request "auth/status".
//
// Queries the Agent's current authentication status.
//
// Setting it advertises [acpv2.AgentCapAuthStatus].
//
// It is a stub, and nothing uses or advertises it yet. Once it works, set it as
// AuthStatus of the acpv2.Agent in agents.go.
func handleAuthStatus2(ctx context.Context, peer *acpv2.ClientConn, req *acpv2.AuthStatusRequest) (*acpv2.AuthStatusResponse, error) {
	// TODO: implement "auth/status".
	return nil, acppkg.ErrMethodNotFound
}

// This only has the compiler check the signature.
var _ = acpv2.Agent{AuthStatus: handleAuthStatus2}
