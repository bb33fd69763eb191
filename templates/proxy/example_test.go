package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/acpv1"
	"github.com/acpgen/acpgen/templates/proxy"
)

func ExampleIntercept() {
	policy := &proxy.Proxy{Hooks: []proxy.Hook{
		proxy.Intercept(acpv1.Version, acpv1.MethodFSReadTextFile, func(_ context.Context, _ *proxy.Call, req *acpv1.ReadTextFileRequest) error {
			if strings.HasSuffix(req.Path, ".env") {
				return errors.New("that file is private")
			}
			return nil
		}),
	}}
	if err := policy.Serve(context.Background(), acp.Stdio(), nil); err != nil {
		log.Fatal(err)
	}
}

func ExampleProxy_Wrap() {
	client, clientSide := acp.Pipe()
	agentSide := acp.NewStream(io.Pipe()) // echoes its input, and ends at EOF
	cache := &proxy.Proxy{Hooks: []proxy.Hook{
		proxy.Intercept(proxy.AnyVersion, acpv1.MethodSessionNew, func(_ context.Context, call *proxy.Call, _ *acpv1.NewSessionRequest) error {
			return call.Answer(&acpv1.NewSessionResponse{SessionID: "cached"})
		}),
	}}
	go func() {
		defer client.Close()
		_ = client.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"session/new","params":{"cwd":"/","mcpServers":[]}}` + "\n"))
		response, _ := client.Read()
		fmt.Println(string(response))
	}()
	if err := cache.Wrap(context.Background(), clientSide, agentSide, nil); err != nil {
		log.Fatal(err)
	}
	// Output: {"jsonrpc":"2.0","id":1,"result":{"sessionId":"cached"}}
}
