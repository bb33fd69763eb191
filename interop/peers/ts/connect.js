// The SDK's remote client, as a stdio agent: node connect.js VERSION URL TOKEN
import { createHttpStream } from "@agentclientprotocol/sdk/experimental/http-client";
import { createWebSocketStream } from "@agentclientprotocol/sdk/experimental/ws-client";
import { WebSocket } from "ws";
import { createStream } from "./sdk.js";

const [url, token] = process.argv.slice(3);
const options = { headers: { Authorization: `Bearer ${token}` }, WebSocket };
const agent = (url.startsWith("ws") ? createWebSocketStream : createHttpStream)(url, options);
const client = createStream(process.stdout, process.stdin);
await Promise.all([client.readable.pipeTo(agent.writable), agent.readable.pipeTo(client.writable, { preventClose: true })]);
