package emitgo

import "fmt"

const sidesDoc = `
# Agents and clients

To write an agent, set the handlers of an [Agent] and serve it. Each handler gets
a [ClientConn], through which it calls the client.

	err := agent.Serve(ctx, acp.Stdio(), nil)

To write a client, set the handlers of a [Client] and connect it to a transport,
such as the process that acp.Start returns. The [AgentConn] calls the agent.

	conn, err := client.Connect(ctx, transport, nil)
`

func (g *generator) writePackageDoc() {
	f := g.getFile("doc.go")
	sides := ""
	if len(g.p.Methods) > 0 {
		sides = sidesDoc
	}
	text := fmt.Sprintf(`Package %s holds the Go bindings for version %d of the Agent Client Protocol
(https://agentclientprotocol.com).
%s
# Values

Each type has the name of its definition in the schema, and works with
encoding/json, encoding/json/v2 and the faster functions of package acpjson.

  - An optional member is a pointer, or a nil slice or map.
  - A union is an interface; use a type switch. A tagged one has a variant whose
    name ends in Unrecognized, for tags that are newer than these bindings.
  - An enum keeps values that it does not list; its Known method identifies them.
  - UnknownMembers keeps the members that the schema does not list.

Decoding is as lenient as the schema specifies. Validate checks the rest.
DecodeJSON and EncodeJSON are for package acpjson to call.`, g.p.GetPackageName(), g.p.Version, sides)
	for _, line := range splitCommentLines(text) {
		f.PackageComment(line)
	}
}
