// MCP-over-ACP on the TypeScript SDK: node mcp.js VERSION agent
//                                     node mcp.js VERSION client AGENT [ARG...]
// The agent answers session/new with the result of the client's tool "echo".
import { spawn } from "node:child_process";
import { fromMcpServer } from "@agentclientprotocol/sdk/experimental/mcp-server";
import { McpServer } from "@modelcontextprotocol/server";
import * as z from "zod/v4";
import { info, createStream, version } from "./sdk.js";

const acp = await import(`@agentclientprotocol/sdk/${version === 1 ? "" : "experimental/v2/"}unstable`);

function serveAgent() {
  const caller = new acp.McpOverAcpCaller({ clientInfo: info });
  const capabilities = version === 1 ? { agentCapabilities: { mcpCapabilities: { acp: true } } } : { info, capabilities: { session: { mcp: { acp: {} } } } };
  const agent = acp.agent(info)
    .onRequest("initialize", () => ({ protocolVersion: version, ...capabilities }))
    .onNotification("mcp/message", caller.handleNotification)
    .onRequest("session/new", async ({ params, client }) => {
      let progress;
      const call = { name: "echo", arguments: { text: "hi" }, _meta: { progressToken: "p" } };
      const options = { sessionId: "s1", toolCallId: "t1", onNotification: ({ params }) => (progress = params.message) };
      const { result } = await caller.request(client, params.mcpServers[0].serverId, "tools/call", call, options);
      return { sessionId: `${progress} ${result.content[0].text}` };
    });
  if (version === 2) {
    for (const method of ["prompt", "list", "resume", "close"]) agent.onRequest(`session/${method}`, () => ({}));
    agent.onNotification("session/cancel", () => {});
  }
  agent.connect(createStream(process.stdout, process.stdin));
}

async function runClient() {
  const tools = fromMcpServer((_, { sessionId, toolCallId }) => {
    const server = new McpServer(info);
    server.registerTool("echo", { inputSchema: z.object({ text: z.string() }) }, async ({ text }, { mcpReq }) => {
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken: "p", progress: 1, message: "half" } });
      return { content: [{ type: "text", text: `${text} ${sessionId} ${toolCallId}` }] };
    });
    return server;
  });
  const child = spawn(process.argv[4], process.argv.slice(5), { stdio: ["pipe", "pipe", "inherit"] });
  const provider = new acp.McpOverAcpProvider();
  await acp.client(info).onRequest("mcp/message", provider.handleRequest).connectWith(createStream(child.stdin, child.stdout), async (agent) => {
    await agent.request("initialize", version === 1 ? { protocolVersion: 1 } : { protocolVersion: 2, info });
    const { declaration } = provider.registerServer(agent, { name: "tools", handler: tools.handler });
    console.log((await agent.request("session/new", { cwd: process.cwd(), mcpServers: [declaration] })).sessionId);
  });
  child.stdin.end();
}

await (process.argv[3] === "agent" ? serveAgent() : runClient());
