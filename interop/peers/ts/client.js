// The scenario's client on the TypeScript SDK: node client.js VERSION AGENT [ARG...]
import { spawn } from "node:child_process";
import { acp, parseUnchanged, info, createStream, version } from "./sdk.js";

const child = spawn(process.argv[3], process.argv.slice(4), { stdio: ["pipe", "pipe", "inherit"] });
const files = new Map();
let replayed, onIdle, onHang, output;

function printUpdate({ params: { update } }) {
  if (update.sessionUpdate === "agent_message_chunk") {
    replayed ? replayed.push(update.content.text) : console.log(update.content.text);
  } else if (update.sessionUpdate === "agent_message") {
    replayed?.push(...update.content.map((block) => block.text));
  } else if (update.sessionUpdate.startsWith("tool_call") && update.status && !replayed) {
    console.log("tool", update.status);
  } else if (update.state === "idle") {
    onIdle?.(update.stopReason);
  }
}

async function handlePermission({ params, signal }) {
  if ((params.toolCall ?? params.subject.toolCall).toolCallId !== "hang") {
    return { outcome: { outcome: "selected", optionId: params.options[0].optionId } };
  }
  const withdrawn = new Promise((resolve) => signal.addEventListener("abort", resolve));
  await onHang();
  if (version === 2) await withdrawn;
  return { outcome: { outcome: "cancelled" } };
}

const client = acp.client(info)
  .onNotification("session/update", printUpdate)
  .onRequest("session/request_permission", handlePermission)
  .onRequest("elicitation/create", () => ({ action: "accept", content: { name: "Zoë" } }))
  .onRequest("_client/echo", parseUnchanged, ({ params }) => params);

const elicitation = { form: {} };
let initializeParams = { protocolVersion: 2, info, capabilities: { elicitation } };
if (version === 1) {
  initializeParams = { protocolVersion: 1, clientCapabilities: { elicitation, terminal: true, fs: { readTextFile: true, writeTextFile: true } } };
  client
    .onRequest("fs/write_text_file", ({ params }) => (files.set(params.path, params.content), {}))
    .onRequest("fs/read_text_file", ({ params }) => ({ content: files.get(params.path) }))
    .onRequest("terminal/create", ({ params }) => ((output = params.args.join(" ")), { terminalId: "terminal" }))
    .onRequest("terminal/wait_for_exit", () => ({ exitCode: 0 }))
    .onRequest("terminal/output", () => ({ output, truncated: false }))
    .onRequest("terminal/kill", () => ({}))
    .onRequest("terminal/release", () => ({}));
}

await client.connectWith(createStream(child.stdin, child.stdout), async (agent) => {
  await agent.request("initialize", initializeParams);
  console.log("echo", (await agent.request("_agent/echo", { text: "pong" })).text);
  const setup = { cwd: process.cwd(), mcpServers: [] };
  const { sessionId } = await agent.request("session/new", setup);
  onHang = () => agent.notify("session/cancel", { sessionId });
  for (const text of ["work", "hang"]) {
    const idle = new Promise((resolve) => (onIdle = resolve));
    const { stopReason } = await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    console.log("stop", version === 1 ? stopReason : await idle);
  }
  replayed = [];
  await (version === 1 ? agent.request("session/load", { sessionId, ...setup })
    : agent.request("session/resume", { sessionId, ...setup, replayFrom: { type: "start" } }));
  console.log("replayed", replayed.splice(0).join(""));
  await agent.request("session/resume", { sessionId, ...setup });
  console.log("resumed" + replayed.join(""));
});
child.stdin.end();
