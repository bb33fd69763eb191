package acpmcp

import (
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	bindings "github.com/acpgen/acpgen/generated/acpv2"
)

func ExampleProvider_Offer() {
	var provider Provider
	client := &bindings.Client{MCPMessage: provider.Handle}
	entry := provider.Offer("tools", mcp.NewServer(&mcp.Implementation{Name: "editor"}, nil))
	defer provider.Withdraw(entry.ServerID)

	// After client.Connect, pass this request to SessionNew.
	request := &bindings.NewSessionRequest{Cwd: "/project", MCPServers: []bindings.MCPServer{entry}}
	fmt.Println(entry.Name, len(request.MCPServers), client.MCPMessage != nil)
	// Output: tools 1 true
}
