// An agent on the TypeScript SDK that streams chunks: node agent.js UPDATES_PER_TURN TEXT
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const updatesPerTurn = Number(process.argv[2]);
const text = process.argv[3];

acp.agent({ name: "bench", version: "1" })
  .onRequest("initialize", () => ({ protocolVersion: 1 }))
  .onRequest("session/new", () => ({ sessionId: "sess_7f3a9c21" }))
  .onRequest("session/prompt", async ({ params: { sessionId }, client }) => {
    for (let i = 0; i < updatesPerTurn; i++) {
      await client.notify("session/update", { sessionId, update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text: text.slice(i % 8) } } });
    }
    return { stopReason: "end_turn" };
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
