// A client on the TypeScript SDK that logs in, sends a prompt with an image, and cancels
// a second prompt at its first text. It prints each event: node model.js VERSION AGENT IMAGE
import { spawn } from "node:child_process";
import { acp, info, createStream, version } from "./sdk.js";

const [command, image] = process.argv.slice(3);
const child = spawn(command, { stdio: ["pipe", "pipe", "inherit"] });
let onIdle, onText;

function printUpdate({ params: { update } }) {
  if (update.sessionUpdate === "agent_thought_chunk") console.log("thought", update.content.text);
  if (update.sessionUpdate === "usage_update") console.log("usage", update.used);
  if (update.toolCallId && update.status) console.log("call", update.status);
  if (update.state === "idle") onIdle?.(update.stopReason);
  if (update.sessionUpdate === "agent_message_chunk") {
    console.log("text", update.content.text);
    onText?.();
  }
}

function allowOnce({ params }) {
  return { outcome: { outcome: "selected", optionId: params.options.find(({ kind }) => kind === "allow_once").optionId } };
}

const client = acp.client(info).onNotification("session/update", printUpdate).onRequest("session/request_permission", allowOnce);
await client.connectWith(createStream(child.stdin, child.stdout), async (agent) => {
  const { authMethods } = await agent.request("initialize", version === 1 ? { protocolVersion: 1 } : { protocolVersion: 2, info });
  const setup = { cwd: process.cwd(), mcpServers: [] };
  await agent.request(version === 1 ? "logout" : "auth/logout", {});
  await agent.request("session/new", setup).catch(({ code }) => console.log("error", code));
  await agent.request(version === 1 ? "authenticate" : "auth/login", { methodId: authMethods[0].methodId ?? authMethods[0].id });
  const { sessionId } = await agent.request("session/new", setup);
  await agent.request("session/set_config_option", { sessionId, configId: "model", value: "second-model", ...(version === 2 && { type: "id" }) });

  async function runPrompt(...prompt) {
    const idle = new Promise((resolve) => (onIdle = resolve));
    const { stopReason } = await agent.request("session/prompt", { sessionId, prompt });
    console.log("stop", version === 1 ? stopReason : await idle);
  }
  await runPrompt({ type: "text", text: "Describe it." }, { type: "image", mimeType: "image/png", data: image });
  onText = () => agent.notify("session/cancel", { sessionId });
  await runPrompt({ type: "text", text: "Continue." });
});
child.stdin.end();
