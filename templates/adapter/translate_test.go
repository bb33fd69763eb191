package adapter

import (
	"context"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acptest"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/acpv2"
	store "github.com/acpgen/acpgen/generated/sessions"
)

func TestTranslatedAgentSelectsV1ForV2Client(t *testing.T) {
	sessionStore := &store.Store{Turn: func(context.Context, *store.Turn) error { return nil }}
	pair := acptest.NewPair(t, acpv1.Protocol(), acpv2.Protocol())
	pair.Serve(func(ctx context.Context, t acp.Transport) error {
		return Translate(sessionStore.Agent(acpv2.Implementation{}), nil).Serve(ctx, t, nil)
	})
	var actual acpv1.InitializeResponse
	acptest.NewPeer(t, pair.Client).Call(acpv2.MethodInitialize, &acpv2.InitializeRequest{ProtocolVersion: 2}).Result(&actual)
	if actual.ProtocolVersion != 1 {
		t.Errorf("the agent selected version %d, expected 1", actual.ProtocolVersion)
	}
}
