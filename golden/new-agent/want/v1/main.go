// Command my-agent is a coding agent that speaks the Agent Client Protocol on its
// standard input and output.
package main

//go:generate acpgen generate

import (
	"context"
	"log"

	"github.com/you/helper/v2/generated/acp"
	"github.com/you/helper/v2/generated/acpv2"
	"github.com/you/helper/v2/generated/adapter"
)

var info = acpv2.Implementation{Name: "my-agent", Version: "0.1.0"}

func main() {
	// Put your own Model here.
	if err := serve(context.Background(), acp.Stdio(), offlineModel{}); err != nil {
		log.Fatal(err)
	}
}

// serve serves one v1 client. The agent is written for v2, and the adapter
// translates; adapter.Serve would take clients of both versions.
func serve(ctx context.Context, t acp.Transport, model Model) error {
	a := newAgent(model)
	defer a.shutDown()
	return adapter.Translate(a.handlers(), nil).Serve(ctx, t, nil)
}
