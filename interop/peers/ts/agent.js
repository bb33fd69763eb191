// The scenario's agent on the TypeScript SDK: node agent.js VERSION
import { join } from "node:path";
import { acp, parseUnchanged, info, createStream, version } from "./sdk.js";

const sessionId = "session";
const history = [];
let cwd, capabilities, abort, prompts = 0;

const sendUpdate = (client, update) => client.notify("session/update", { sessionId, update });
const makeChunk = (text) => ({ sessionUpdate: "agent_message_chunk", messageId: "reply", content: { type: "text", text } });
const makeStateUpdate = (state, rest) => ({ sessionUpdate: "state_update", state, ...rest });

function requestPermission(client, toolCallId, cancellationSignal) {
  const options = [{ optionId: "allow", name: "Allow", kind: "allow_once" }];
  const subject = version === 1 ? { toolCall: { toolCallId } } : { title: toolCallId, subject: { type: "tool_call", toolCall: { toolCallId } } };
  return client.request("session/request_permission", { sessionId, options, ...subject }, { cancellationSignal });
}

async function runWorkTurn(client) {
  const sendText = (text) => (history.push(text + ";"), sendUpdate(client, makeChunk(text + ";")));
  await sendText("one");
  await sendText("two 🙂");
  const content = version === 1 ? [{ type: "diff", path: join(cwd, "note.txt"), oldText: "a\n", newText: "b\n" }]
    : [{ type: "diff", changes: [{ operation: "modify", path: join(cwd, "note.txt") }] }];
  await sendUpdate(client, { sessionUpdate: version === 1 ? "tool_call" : "tool_call_update", toolCallId: "edit", title: "Edit", status: "pending", content });
  await sendText("permission=" + (await requestPermission(client, "edit")).outcome.optionId);
  if (capabilities?.elicitation?.form) {
    const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
    await sendText("name=" + (await client.request("elicitation/create", { sessionId, mode: "form", message: "Name?", requestedSchema })).content.name);
  }
  if (capabilities?.terminal) {
    const path = join(cwd, "note.txt");
    await client.request("fs/write_text_file", { sessionId, path, content: "héllo" });
    await sendText("file=" + (await client.request("fs/read_text_file", { sessionId, path })).content);
    const { terminalId } = await client.request("terminal/create", { sessionId, command: "echo", args: ["ran"] });
    await client.request("terminal/wait_for_exit", { sessionId, terminalId });
    await sendText("terminal=" + (await client.request("terminal/output", { sessionId, terminalId })).output.trim());
    await client.request("terminal/kill", { sessionId, terminalId });
    await client.request("terminal/release", { sessionId, terminalId });
  }
  await sendText("echo=" + (await client.request("_client/echo", { text: "ping" }).catch(() => ({ text: "unsupported" }))).text);
  await sendUpdate(client, { sessionUpdate: "tool_call_update", toolCallId: "edit", status: "completed" });
  return "end_turn";
}

// A v1 client must respond when it cancels. A v2 agent withdraws the request.
async function runHangTurn(client) {
  abort = new AbortController();
  const response = await requestPermission(client, "hang", version === 2 ? abort.signal : undefined).catch(() => undefined);
  return response?.outcome.outcome === "selected" ? "refusal" : "cancelled";
}

const runTurn = ({ params, client }) => (params.prompt[0].text === "hang" ? runHangTurn : runWorkTurn)(client);

async function replayHistory(client) {
  for (const text of history) await sendUpdate(client, makeChunk(text));
}

const agent = acp.agent(info)
  .onRequest("session/new", ({ params }) => ((cwd = params.cwd), { sessionId }))
  .onNotification("session/cancel", () => abort?.abort())
  .onRequest("_agent/echo", parseUnchanged, ({ params }) => params);

if (version === 1) {
  agent
    .onRequest("initialize", ({ params }) => {
      capabilities = params.clientCapabilities;
      return { protocolVersion: 1, agentCapabilities: { loadSession: true, sessionCapabilities: { resume: {} } } };
    })
    .onRequest("session/prompt", async (context) => ({ stopReason: await runTurn(context) }))
    .onRequest("session/load", async ({ client }) => (await replayHistory(client), {}))
    .onRequest("session/resume", () => ({}));
} else {
  agent
    .onRequest("initialize", ({ params }) => ((capabilities = params.capabilities), { protocolVersion: 2, info, capabilities: { session: {} } }))
    .onRequest("session/prompt", async (context) => {
      const { params, client } = context, messageId = "prompt" + ++prompts;
      await sendUpdate(client, { sessionUpdate: "user_message", messageId, content: params.prompt });
      await sendUpdate(client, makeStateUpdate("running"));
      runTurn(context).then((stopReason) => sendUpdate(client, makeStateUpdate("idle", { stopReason })));
      return { messageId };
    })
    .onRequest("session/resume", async ({ params, client }) => {
      if (params.replayFrom) {
        await sendUpdate(client, { sessionUpdate: "agent_message", messageId: "reply", content: [] });
        await replayHistory(client);
        await sendUpdate(client, { sessionUpdate: "replay_complete" });
      }
      await sendUpdate(client, makeStateUpdate("idle"));
      return {};
    })
    .onRequest("session/list", () => ({ sessions: [{ sessionId, cwd }] }))
    .onRequest("session/close", () => ({}));
}
agent.connect(createStream(process.stdout, process.stdin));
