package adapter_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/generated/adapter"
	"github.com/acpgen/acpgen/internal/testutil"
)

func TestMain(m *testing.M) {
	testutil.ExitIfOutputIsStale("acp", "adapter")
	goleak.VerifyTestMain(m)
}

func TestDialReportsLaunchError(t *testing.T) {
	transport := adapter.Dial(t.Context(), adapter.Command("./no-such-agent"), nil)
	client := &acpv1.Client{
		SessionUpdate: func(context.Context, *acpv1.AgentConn, *acpv1.SessionNotification) error { return nil },
		SessionRequestPermission: func(context.Context, *acpv1.AgentConn, *acpv1.RequestPermissionRequest) (*acpv1.RequestPermissionResponse, error) {
			return nil, errors.ErrUnsupported
		},
	}
	if _, err := client.Connect(t.Context(), transport, nil); err == nil || !strings.Contains(err.Error(), "initialize: cannot reach the agent") || !strings.Contains(err.Error(), "no-such-agent") {
		t.Errorf("Connect returned %v, expected a launch error that names no-such-agent", err)
	}
}

func TestServeRejectsInvalidAgent(t *testing.T) {
	local, remote := acp.Pipe()
	defer local.Close()
	if err := adapter.Serve(t.Context(), remote, new(acpv1.Agent), nil); err == nil || !strings.Contains(err.Error(), "session/new") {
		t.Errorf("Serve returned %v, expected an error that names session/new", err)
	}
}
