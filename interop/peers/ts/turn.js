// A client on the TypeScript SDK that runs one turn, and prints the agent's text and the
// stop reason: node turn.js VERSION AGENT PROMPT
import { spawn } from "node:child_process";
import { acp, info, createStream, version } from "./sdk.js";

const [command, text] = process.argv.slice(3);
const child = spawn(command, { stdio: ["pipe", "pipe", "inherit"] });
const idle = Promise.withResolvers();

function printUpdate({ params: { update } }) {
  if (update.sessionUpdate === "agent_message_chunk") process.stdout.write(update.content.text);
  if (update.state === "idle" && update.stopReason) idle.resolve(update.stopReason);
}

const client = acp.client(info).onNotification("session/update", printUpdate);
await client.connectWith(createStream(child.stdin, child.stdout), async (agent) => {
  const { protocolVersion } = await agent.request("initialize", version === 1 ? { protocolVersion: 1 } : { protocolVersion: 2, info });
  console.log("version", protocolVersion);
  const { sessionId } = await agent.request("session/new", { cwd: process.cwd(), mcpServers: [] });
  const { stopReason } = await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  console.log("\nstop", version === 1 ? stopReason : await idle.promise);
});
child.stdin.end();
