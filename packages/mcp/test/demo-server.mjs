// An MCP server written with the official SDK. Run as a program, it speaks stdio.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const say = (text) => ({ content: [{ type: "text", text: String(text) }] });

export function demoServer() {
  const server = new McpServer({ name: "demo", version: "1.0.0" });
  const add = (name, shape, execute) =>
    server.registerTool(
      name,
      { description: `Does ${name}.`, inputSchema: z.object(shape), annotations: { readOnlyHint: true } },
      execute,
    );
  add("echo", { text: z.string() }, ({ text }) => say(`echo ${text}`));
  add("variable", { name: z.string() }, ({ name }) => say(process.env[name]));
  add("pid", {}, () => say(process.pid));
  add("folder", {}, () => say(process.cwd()));
  add("fail", {}, () => ({ ...say("It went wrong."), isError: true }));
  add("wait", {}, (_input, { mcpReq }) => once(mcpReq.signal, "abort").then(() => say("Stopped.")));
  add("picture.get", {}, () => ({
    content: [...say("A cat").content, { type: "image", data: "AQID", mimeType: "image/png" }],
  }));
  add("structured", {}, () => ({ content: [], structuredContent: { count: 1 } }));
  add("crash", {}, () => process.exit(1));
  add("entrench", {}, () => {
    process.on("SIGTERM", () => {});
    return say(spawn("sleep", ["600"], { stdio: "inherit" }).pid);
  });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await demoServer().connect(new StdioServerTransport());
