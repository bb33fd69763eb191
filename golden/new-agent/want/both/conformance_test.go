package main

import (
	"testing"

	"example.com/my-agent/generated/conformance"
)

// TestConformance runs the protocol's conformance suite, in each version that the agent serves.
func TestConformance(t *testing.T) {
	options := &conformance.AgentOptions{PermissionPrompt: "/write acpcheck.txt OK"}
	conformance.TestAgent(t, conformance.NewPipeDialer(serveOffline), options, "")
}
