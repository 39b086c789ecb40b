import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import type { StdioMcpServer } from "@understudy/core";
import { listen } from "../../runtime-openai-compat/test/servers.ts";
import { demoServer } from "./demo-server.mjs";

export const TOKEN = "demo-token-0123456789";

export const STDIO_SERVER: StdioMcpServer = {
  command: process.execPath,
  args: [join(import.meta.dirname, "demo-server.mjs")],
  env: { DEMO_TOKEN: TOKEN },
};

/** The same server over HTTP, behind a key, until the test ends. A wrong key is repeated in the refusal. */
export async function httpServer() {
  const respond = toNodeHandler(createMcpHandler(demoServer));
  const keys: unknown[] = [];
  const { url } = await listen((request, response) => {
    const key = request.headers["x-api-key"];
    keys.push(key);
    if (key === TOKEN) void respond(request, response);
    else response.writeHead(403).end(`${key} is not a key`);
  });
  return { keys, server: { url: `${url}/mcp`, headers: { "x-api-key": TOKEN } } };
}

/** A zombie has ended, though a container may have nothing to reap it. */
export function isRunning(pid: number): boolean {
  if (!Number.isInteger(pid)) throw new Error(`${pid} is not a process id.`);
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}
