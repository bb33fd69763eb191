package remote_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv2"
	"github.com/acpgen/acpgen/templates/remote"
)

func Example() {
	ctx, token := context.Background(), "a long random secret"
	agent := &acpv2.Agent{Info: acpv2.Implementation{Name: "remote-agent"}}

	handler, err := remote.NewServer(func(ctx context.Context, t acp.Transport) error {
		return agent.Serve(ctx, t, nil)
	}, remote.ServerOptions{Authenticate: remote.BearerToken(token)})
	if err != nil {
		panic(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	defer handler.Close()

	client := &acpv2.Client{
		SessionUpdate: func(context.Context, *acpv2.AgentConn, *acpv2.UpdateSessionNotification) error { return nil },
		SessionRequestPermission: func(context.Context, *acpv2.AgentConn, *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
			return nil, acp.ErrRequestCancelled
		},
	}
	transport, err := remote.Dial(ctx, server.URL, &remote.DialOptions{Token: token})
	if err != nil {
		panic(err)
	}
	conn, err := client.Connect(ctx, transport, nil)
	if err != nil {
		panic(err)
	}
	defer conn.Close()
	fmt.Println(conn.Introduction().Info.Name)
	// Output: remote-agent
}
