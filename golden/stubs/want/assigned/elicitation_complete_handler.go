package assigned

import (
	"context"

	"example.com/m/generated/acpv2"
)

// handleElicitationComplete handles the notification "elicitation/complete".
//
// Notification that a URL-based elicitation has completed.
//
// It is a stub, and nothing uses or advertises it yet. Once it works, set it as
// ElicitationComplete of the acpv2.Client in client.go.
func handleElicitationComplete(ctx context.Context, peer *acpv2.AgentConn, note *acpv2.CompleteElicitationNotification) error {
	// TODO: implement "elicitation/complete".
	return nil // ignored, as it is without a handler
}

// This only has the compiler check the signature.
var _ = acpv2.Client{ElicitationComplete: handleElicitationComplete}
