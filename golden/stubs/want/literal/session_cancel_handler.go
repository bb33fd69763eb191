package main

import (
	"context"

	"example.com/m/generated/acpv1"
)

// handleSessionCancel handles the notification "session/cancel".
//
// Cancels ongoing operations for a session.
//
// The contexts of the session's pending prompts are cancelled before it runs.
// That happens even if it is nil.
//
// It is a stub, and nothing uses or advertises it yet. Once it works, set it as
// SessionCancel of the acpv1.Agent in main.go.
func handleSessionCancel(ctx context.Context, peer *acpv1.ClientConn, note *acpv1.CancelNotification) error {
	// TODO: implement "session/cancel".
	return nil // ignored, as it is without a handler
}

// This only has the compiler check the signature.
var _ = acpv1.Agent{SessionCancel: handleSessionCancel}
