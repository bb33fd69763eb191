// The SDK's server, on loopback, for a stdio agent: node server.js VERSION AGENT [ARG...]
// It prints its URL, and ends with its standard input.
import { spawn } from "node:child_process";
import { createServer } from "node:http";
import { createNodeHttpHandler, createNodeWebSocketUpgradeHandler } from "@agentclientprotocol/sdk/experimental/node";
import { AcpServer } from "@agentclientprotocol/sdk/experimental/server";
import { WebSocketServer } from "ws";
import { createStream } from "./sdk.js";

function connectAgent(client) {
  const child = spawn(process.argv[3], process.argv.slice(4), { stdio: ["pipe", "pipe", "inherit"] });
  const agent = createStream(child.stdin, child.stdout);
  client.readable.pipeTo(agent.writable).catch(() => {}).finally(() => child.kill());
  return { closed: agent.readable.pipeTo(client.writable).catch(() => {}) };
}

const acpServer = new AcpServer({ agent: { connect: connectAgent } });
const server = createServer(createNodeHttpHandler(acpServer));
server.on("upgrade", createNodeWebSocketUpgradeHandler(acpServer, new WebSocketServer({ noServer: true })));
server.listen(0, "127.0.0.1", () => console.error(`url=http://127.0.0.1:${server.address().port}/acp`));
process.stdin.on("end", () => acpServer.close().then(() => process.exit())).resume();
