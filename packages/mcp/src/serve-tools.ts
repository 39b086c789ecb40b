import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Tool as ListedTool, Server } from "@modelcontextprotocol/server";
import type { Tool } from "@understudy/core";
import { callTool, jsonSchemaOf } from "@understudy/core/internal";
import { IDENTITY } from "./identity.ts";

export interface ServeOptions {
  /** Closes the server. */
  readonly signal?: AbortSignal | undefined;
  /** `false` lets this process exit while the server is open. Default `true`. */
  readonly keepsHostAlive?: boolean | undefined;
}

export interface ToolServer {
  /** A Streamable HTTP endpoint on 127.0.0.1. */
  readonly url: string;
  /** Goes in `Authorization: Bearer`. It is a secret: any local process can reach the port. */
  readonly token: string;
  /** Stops listening, drops every connection and fires the signal of each running tool. Safe to call twice. */
  close(): Promise<void>;
}

const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

/** Serves `tools` over MCP until closed. A tool that throws or gets bad arguments answers with a tool error. */
export async function serveTools(
  tools: Readonly<Record<string, Tool>>,
  { signal, keepsHostAlive = true }: ServeOptions = {},
): Promise<ToolServer> {
  const [sdk, { toNodeHandler }] = await Promise.all([
    import("@modelcontextprotocol/server"),
    import("@modelcontextprotocol/node"),
  ]);
  const listed = Object.entries(tools).map(([name, tool]) => listingOf(name, tool));
  const closing = new AbortController();

  function createMcpServer(): Server {
    // The low-level server, since `callTool` validates arguments and words errors as it does on every other runtime.
    const server = new sdk.Server(IDENTITY, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({ tools: listed }));
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const stopped = AbortSignal.any([closing.signal, context.mcpReq.signal]);
      const { output, isError } = await callTool(tools, params.name, params.arguments ?? {}, stopped);
      return { content: [{ type: "text", text: output }], isError };
    });
    return server;
  }

  const limits = { maxRequestBodySize: MAX_REQUEST_BYTES };
  const handler = sdk.createMcpHandler(createMcpServer, limits);
  const respond = toNodeHandler(handler, limits);
  const token = randomBytes(32).toString("hex");
  const expected = digestOf(`Bearer ${token}`);
  const listener = createServer((request, response) => {
    if (!timingSafeEqual(digestOf(request.headers.authorization ?? ""), expected)) response.writeHead(401).end();
    else respond(request, response).catch(() => response.destroy());
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  if (!keepsHostAlive) listener.unref().on("connection", (socket) => socket.unref());
  const url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/mcp`;

  let closed: Promise<void> | undefined;
  async function shutDown(): Promise<void> {
    signal?.removeEventListener("abort", close);
    closing.abort(signal?.reason);
    const stopped = once(listener.ref().close(), "close");
    listener.closeAllConnections();
    await Promise.allSettled([handler.close(), stopped]);
  }
  function close(): Promise<void> {
    closed ??= shutDown();
    return closed;
  }

  signal?.addEventListener("abort", close);
  if (signal?.aborted) await close();
  signal?.throwIfAborted();
  return { url, token, close };
}

function listingOf(name: string, tool: Tool): ListedTool {
  return {
    name,
    description: tool.description,
    inputSchema: { ...jsonSchemaOf(tool.input), type: "object" },
    annotations: { readOnlyHint: tool.readOnly === true },
  };
}

/** Digests are of one length, which a comparison in constant time needs. */
function digestOf(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
