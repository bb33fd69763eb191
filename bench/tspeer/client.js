// A client on the TypeScript SDK that starts agent.js, and prints the median nanoseconds
// of one update or one request: node client.js stream|round-trip UPDATES_PER_TURN TEXT
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const [mode, ...agentArguments] = process.argv.slice(2);
const updatesPerTurn = Number(agentArguments[0]);
const warmUpMilliseconds = 1000; // for the JIT compilers of both processes
const measureMilliseconds = 300;

async function measureMedian(operation, milliseconds) {
  const durations = [];
  const deadline = performance.now() + milliseconds;
  do {
    const start = performance.now();
    await operation();
    durations.push((performance.now() - start) * 1e6);
  } while (performance.now() < deadline);
  return durations.sort((a, b) => a - b)[durations.length >> 1];
}

const child = spawn(process.execPath, ["agent.js", ...agentArguments], { stdio: ["pipe", "pipe", "inherit"] });
let updateCount = 0;
let onLastUpdate;

await acp.client({ name: "bench", version: "1" })
  .onNotification("session/update", () => {
    if (++updateCount % updatesPerTurn === 0) onLastUpdate();
  })
  .connectWith(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), async (agent) => {
    await agent.request("initialize", { protocolVersion: 1 });
    const createSession = () => agent.request("session/new", { cwd: "/sess_7f3a9c21", mcpServers: [] });
    const { sessionId } = await createSession();
    const runTurn = () => Promise.all([
      new Promise((resolve) => (onLastUpdate = resolve)),
      agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "go" }] }),
    ]);
    const [operation, itemCount] = mode === "stream" ? [runTurn, updatesPerTurn] : [createSession, 1];
    await measureMedian(operation, warmUpMilliseconds);
    console.log((await measureMedian(operation, measureMilliseconds)) / itemCount);
  });
child.stdin.end();
