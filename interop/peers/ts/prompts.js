// A client on the TypeScript SDK that allows everything, and prints permission requests
// and agent text: node prompts.js VERSION AGENT MCP_SERVER PROMPT...
import { spawn } from "node:child_process";
import { acp, info, createStream, version } from "./sdk.js";

const [command, server, ...prompts] = process.argv.slice(3);
const child = spawn(command, { stdio: ["pipe", "pipe", "inherit"] });
const contents = new Map();
let onIdle;

function printUpdate({ params: { update } }) {
  if (update.sessionUpdate === "agent_message_chunk") console.log("text", update.content.text);
  if (update.sessionUpdate === "tool_call_content_chunk") contents.set(update.toolCallId, [...(contents.get(update.toolCallId) ?? []), update.content]);
  else if (update.toolCallId && update.content) contents.set(update.toolCallId, update.content);
  if (update.state === "idle") onIdle?.(update.stopReason);
}

function handlePermission({ params }) {
  const call = params.toolCall ?? params.subject.toolCall;
  console.log("permission", params.title ?? call.title);
  for (const item of call.content ?? contents.get(call.toolCallId) ?? []) {
    console.log(item.type, JSON.stringify(item.patch?.text ?? item.newText ?? item.content.text));
  }
  return { outcome: { outcome: "selected", optionId: params.options.find(({ kind }) => kind === "allow_once").optionId } };
}

const client = acp.client(info).onNotification("session/update", printUpdate).onRequest("session/request_permission", handlePermission);
await client.connectWith(createStream(child.stdin, child.stdout), async (agent) => {
  await agent.request("initialize", version === 1 ? { protocolVersion: 1 } : { protocolVersion: 2, info });
  const greeter = { name: "greeter", command: server, args: [], env: [], ...(version === 2 && { type: "stdio" }) };
  const { sessionId } = await agent.request("session/new", { cwd: process.cwd(), mcpServers: [greeter] });
  for (const text of prompts) {
    const idle = new Promise((resolve) => (onIdle = resolve));
    const { stopReason } = await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    console.log("stop", version === 1 ? stopReason : await idle);
  }
});
child.stdin.end();
