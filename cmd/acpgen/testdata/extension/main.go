// This program uses the bindings for golden/extension on both ends of a connection.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"example.com/m/generated/acp"
	"example.com/m/generated/acpv2"
)

func main() {
	agent := &acpv2.Agent{Info: acpv2.Implementation{Name: "agent", Version: "1"}}
	agent.AcmeSearch = func(ctx context.Context, client *acpv2.ClientConn, req *acpv2.AcmeSearchRequest) (*acpv2.AcmeSearchResponse, error) {
		progress := &acpv2.SessionUpdateAcmeProgress{Percent: 50}
		err := client.SessionUpdate(ctx, &acpv2.UpdateSessionNotification{SessionID: req.SessionID, Update: progress})
		return &acpv2.AcmeSearchResponse{Hits: []acpv2.ContentBlock{acpv2.TextBlock(req.Query)}}, err
	}
	client := &acpv2.Client{
		Info: acpv2.Implementation{Name: "client", Version: "1"},
		SessionUpdate: func(_ context.Context, _ *acpv2.AgentConn, note *acpv2.UpdateSessionNotification) error {
			fmt.Println("progress", note.Update.(*acpv2.SessionUpdateAcmeProgress).Percent)
			return nil
		},
		SessionRequestPermission: func(context.Context, *acpv2.AgentConn, *acpv2.RequestPermissionRequest) (*acpv2.RequestPermissionResponse, error) {
			return acpv2.PermissionCancelled(), nil
		},
	}
	ctx := context.Background()
	near, far := acp.Pipe()
	_, err := agent.Start(ctx, far, nil)
	exitOnError(err)
	conn, err := client.Connect(ctx, near, nil)
	exitOnError(err)
	found, err := conn.AcmeSearch(ctx, &acpv2.AcmeSearchRequest{SessionID: "1", Query: "needle"})
	exitOnError(err)
	printJSON(found)

	var req acpv2.PromptRequest
	if err := acpv2.MetaAcmeCost.Set(&req.Meta, acpv2.AcmeCost{Cents: 25}); err != nil {
		log.Fatal(err)
	}
	cost, ok, err := acpv2.MetaAcmeCost.Get(req.Meta)
	fmt.Println(cost.Cents, ok, err)
	printJSON(req)
	for _, value := range []string{`null`, `{"cents": -1}`} {
		req.Meta[acpv2.MetaAcmeCost.Name()] = []byte(value)
		_, ok, err = acpv2.MetaAcmeCost.Get(req.Meta)
		fmt.Println(ok, err != nil)
	}
	fmt.Println(acpv2.ToolKindAcmeDeploy.Known())
}

func printJSON(v interface{ MarshalJSON() ([]byte, error) }) {
	data, err := v.MarshalJSON()
	exitOnError(err)
	os.Stdout.Write(append(data, '\n'))
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
