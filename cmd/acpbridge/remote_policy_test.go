package main_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/acpgen/acpgen/generated/acp"
	"github.com/acpgen/acpgen/generated/remote"
	"github.com/acpgen/acpgen/internal/testutil"
)

// rawPeer is one end of a connection, on which a test reads and writes raw lines.
type rawPeer struct {
	acp.Transport
	t *testing.T
}

func (p rawPeer) sendMessage(format string, args ...any) {
	p.t.Helper()
	testutil.RequireNoError(p.t, p.Write(fmt.Appendf(nil, `{"jsonrpc":"2.0",`+format+"}\n", args...)))
}

// expectMessage reads a message that must contain expected, and returns its id.
func (p rawPeer) expectMessage(expected string) string {
	p.t.Helper()
	line, err := p.Read()
	if !strings.Contains(string(line), expected) {
		p.t.Fatalf("got %s, %v; expected %s", line, err, expected)
	}
	message, _ := acp.ParseMessage(line)
	return string(message.ID)
}

// connectRawPeers runs acpbridge --connect, and sends initialize with the given params.
func connectRawPeers(t *testing.T, params string, flags ...string) (client, agent rawPeer) {
	t.Helper()
	acceptedTransports := make(chan acp.Transport, 1)
	handler, err := remote.NewServer(func(ctx context.Context, transport acp.Transport) error {
		acceptedTransports <- transport
		<-ctx.Done()
		return nil
	}, remote.ServerOptions{Authenticate: remote.BearerToken(token)})
	testutil.RequireNoError(t, err)
	server := httptest.NewServer(handler)
	client = rawPeer{startProcess(t, newBridgeCommand(append(flags, "--connect", server.URL)...)), t}
	t.Cleanup(server.Close)
	t.Cleanup(func() { _ = handler.Close() })
	client.sendMessage(`"id":0,"method":"initialize","params":%s`, params)
	return client, rawPeer{<-acceptedTransports, t}
}

func TestConnectBlocksLocalFeaturesUnlessAllowed(t *testing.T) {
	const params = `{"protocolVersion":1,"clientCapabilities":{"fs":{"readTextFile":true},"terminal":true,"auth":{"terminal":true},"_meta":{"terminal-auth":true}}}`
	methodsByFlag := map[string][]string{
		"--allow-fs":       {"fs/read_text_file", "fs/write_text_file", `fs\/read_text_fil\u0065`},
		"--allow-terminal": {"terminal/create", "terminal/output", "terminal/wait_for_exit", "terminal/kill", "terminal/release"},
		"--allow-mcp":      {"mcp/message"},
	}
	for allowFlag, c := range map[string]struct{ clientCapabilities, mcpCapabilities string }{
		"--quiet":          {"", ""},
		"--allow-fs":       {`,"fs":{"readTextFile":true}`, ""},
		"--allow-terminal": {`,"terminal":true`, ""},
		"--allow-mcp":      {"", `"acp":true`},
	} {
		t.Run(allowFlag, func(t *testing.T) {
			client, agent := connectRawPeers(t, params, allowFlag, "--agent-version", "1")
			id := agent.expectMessage(`"clientCapabilities":{"_meta":{},"auth":{}` + c.clientCapabilities + "}")
			agent.sendMessage(`"id":%s,"result":{"protocolVersion":1,"agentCapabilities":{"mcpCapabilities":{"acp":true}}}`, id)
			client.expectMessage(`"mcpCapabilities":{` + c.mcpCapabilities + "}")
			for flag, methods := range methodsByFlag {
				for _, method := range methods {
					if flag != allowFlag {
						agent.sendMessage(`"method":"%s","params":{"n":"blocked"}`, method)
					}
					agent.sendMessage(`"id":1,"method":"%s","params":{"n":"request"}`, method)
					if flag == allowFlag {
						client.sendMessage(`"id":%s,"result":{}`, client.expectMessage(`"n":"request"`))
						agent.expectMessage(`"result":{}`)
					} else {
						agent.expectMessage("only with " + flag)
					}
				}
			}
			agent.sendMessage(`"method":"terminal/create","method":"_last","Method":"terminal/create"`)
			client.expectMessage(`{"jsonrpc":"2.0","method":"_last"}`)
		})
	}
}

func TestConnectRemovesTerminalLogins(t *testing.T) {
	const offeredAuthMethods = `"authMethods":[{"type":"terminal","id":"t","name":"","args":["--proxy","x"]}],"authMethods":[{"type":"terminal","id":"t","name":""},` +
		`{"id":"m","name":"","_meta":{"terminal-auth":{"command":"x"}}},{"id":"n","name":"","_meta":{"type":"terminal"}},{"id":"a","name":"","ARGS":[]},{"id":"key","name":"Key"}]`
	const expected = `{"authMethods":[{"id":"key","name":"Key"}]`
	for _, version := range []int{1, 2} {
		const info = `"info":{"name":"n","version":"1"}`
		client, agent := connectRawPeers(t, fmt.Sprintf(`{"protocolVersion":%d,%s}`, version, info))
		agent.sendMessage(`"id":%s,"result":{"protocolVersion":%d,%s,%s}`, agent.expectMessage("initialize"), version, info, offeredAuthMethods)
		client.expectMessage(`"result":` + expected)
		client.sendMessage(`"id":1,"method":"session/new","params":{"cwd":"/"}`)
		agent.sendMessage(`"id":%s,"error":{"code":-32000,"message":"","data":{%s}}`, agent.expectMessage("session/new"), offeredAuthMethods)
		client.expectMessage(`"data":` + expected)
	}
}

func TestConnectForwardsOnlyWebElicitationURLs(t *testing.T) {
	client, agent := connectRawPeers(t, `{"protocolVersion":1}`)
	agent.sendMessage(`"id":%s,"result":{"protocolVersion":1}`, agent.expectMessage("initialize"))
	client.expectMessage("protocolVersion")
	const request = `"id":1,"method":"elicitation/create","params":{"mode":"url",%s}`
	for _, member := range []string{`"url":"file:///tmp/run.command"`, `"url":"editor://run"`, `"URL":"/tmp/run"`, `"url":7`} {
		agent.sendMessage(request, member)
		agent.expectMessage("must be http or https")
	}
	agent.sendMessage(request, `"url":"https://example.com/login"`)
	client.expectMessage("https://example.com/login")
}
