import { Readable, Writable } from "node:stream";

export const version = Number(process.argv[2]);
export const acp = await import(version === 1 ? "@agentclientprotocol/sdk" : "@agentclientprotocol/sdk/experimental/v2");
export const info = { name: "ts", version: "2.16.0" };
export const parseUnchanged = (params) => params;
export const createStream = (output, input) => acp.ndJsonStream(Writable.toWeb(output), Readable.toWeb(input));
